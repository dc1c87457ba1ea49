"""The CPU that Moot's adapter adds to a call. Run: python -m benchmarks.adapter_cpu"""

import asyncio
from statistics import median
from time import thread_time

from pydantic_ai import direct

from moot.models.asking import translate
from tests.models.seating import PROVIDERS, SCHEMA, request, seated

CALLS = 300


async def milliseconds(call):
    """Of this thread only, since the stand-in runs on others."""
    started = thread_time()
    await call
    return (thread_time() - started) * 1000


async def measure(provider):
    asked = request(reply_schema=SCHEMA, seed=1)
    async with seated(provider, "word " * 60) as (model, _):
        await model.complete(asked)
        adapter = model._adapter
        call = translate(asked, adapter._model, adapter._endpoint.provider, set())
        options = {"model_settings": call.settings, "model_request_parameters": call.parameters}
        whole, alone = [], []
        for _ in range(CALLS):
            whole.append(await milliseconds(model.complete(asked)))
            bare = direct.model_request(adapter._model, call.messages, instrument=False, **options)
            alone.append(await milliseconds(bare))
    return median(whole), median(alone)


if __name__ == "__main__":
    for provider in PROVIDERS:
        whole, alone = asyncio.run(measure(provider))
        name = "NAME@URL" if provider == "url" else provider
        print(f"| `{name}` | {whole:.1f} ms | {alone:.1f} ms | {whole - alone:.1f} ms |")
