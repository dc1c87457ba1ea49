import asyncio

import openai
import pytest

from moot.server.guards import Access
from moot.testing import ModelError
from tests.panelists import broken, panel_of, panelist, prompt_of
from tests.server.serving import Gate, serving

ASKED = {"model": "moot/council", "messages": [{"role": "user", "content": "Which database?"}]}


def client_of(served, key="unused"):
    return openai.AsyncOpenAI(base_url=f"{served.url}/v1", api_key=key, http_client=served.http)


async def test_every_listed_model_answers(served):
    client = client_of(served)
    names = [model.id async for model in client.models.list()]
    assert {"moot/council", "moot/delphi", "moot/panels/engineering"} <= set(names)
    assert (await client.models.retrieve("moot/delphi")).id == "moot/delphi"
    for name in names:
        reply = await client.chat.completions.create(**ASKED | {"model": name})
        assert (reply.model, bool(reply.choices[0].message.content)) == (name, True)


async def test_history_reaches_the_panel_and_usage_is_summed():
    models = panel_of(None, None, None)
    messages = [
        {"role": "system", "content": "Answer for a small charity."},
        {"role": "assistant", "content": "How can I help?"},
        {"role": "user", "content": [{"type": "text", "text": "Which database?"}]},
        {"role": "assistant", "content": "SQLite."},
        {"role": "user", "content": "And for backups?"},
    ]
    async with serving(models) as served:
        reply = await client_of(served).chat.completions.create(
            model="moot/council", messages=messages, temperature=0, top_p=1, n=1, user="me"
        )
        usage = (await served.outcome(reply.moot["run_id"]))["usage"]
    first = models[0].requests[0]
    for text in ("small charity", "How can I help?", "Which database?", "SQLite.", "backups?"):
        assert text in prompt_of(first)
    assert (first.temperature, usage["calls"]) == (0, 7)
    assert reply.choices[0].message.content == "The panel weighed cost against risk."
    assert reply.usage.prompt_tokens == usage["input_tokens"]
    assert reply.usage.total_tokens == usage["input_tokens"] + usage["output_tokens"]


async def test_an_escalation_is_plain_in_the_stream_and_in_a_reply_cut_short():
    objector = panelist("test:objector", rank={"objection": "It loses data."})
    async with serving([*panel_of(None, None), objector]) as served:
        chat = client_of(served).chat.completions
        stream = await chat.create(**ASKED, stream=True, stream_options={"include_usage": True})
        *chunks, last = [chunk async for chunk in stream]
        short = (await chat.create(**ASKED, max_tokens=1)).choices[0]
    text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert text.startswith("HUMAN DECISION REQUIRED") and "It loses data." in text
    assert (chunks[-1].choices[0].finish_reason, last.choices) == ("stop", [])
    assert last.usage.total_tokens > 0
    assert (short.message.content, short.finish_reason) == ("HUMAN DECISION REQUIRED", "length")


async def test_what_cannot_be_honoured_is_refused_in_openais_shape():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    async with serving(access=Access(token="secret")) as served:
        with pytest.raises(openai.AuthenticationError) as refused:
            await client_of(served, "wrong").models.list()
        assert refused.value.code == "invalid_api_key"
        chat = client_of(served, "secret").chat.completions
        for name, value in [
            ("tools", [{"type": "function", "function": {"name": "look_up"}}]),
            ("n", 2),
            ("response_format", {"type": "json_object"}),
            ("temperature", 9),
            ("messages", []),
            ("messages", [{"role": "user", "content": [image]}]),
            ("messages", [{"role": "assistant", "content": "Hello."}]),
        ]:
            with pytest.raises(openai.BadRequestError) as refused:
                await chat.create(**ASKED | {name: value})
            assert (refused.value.param, refused.value.type) == (name, "invalid_request_error")
        with pytest.raises(openai.NotFoundError) as refused:
            await chat.create(**ASKED | {"model": "gpt-4"})
        assert refused.value.code == "model_not_found"
        assert await served.service.desk.runs() == []


async def test_a_failed_run_is_an_error_that_the_client_does_not_repeat():
    async with serving([broken("test:down", ModelError("server", "Down."))]) as served:
        chat = client_of(served).chat.completions
        with pytest.raises(openai.InternalServerError, match="Down"):
            await chat.create(**ASKED)
        assert len(await served.service.desk.runs()) == 1
        with pytest.raises(openai.APIError, match="Down"):
            [chunk async for chunk in await chat.create(**ASKED, stream=True)]


async def test_a_client_that_is_waiting_when_the_server_stops_is_told_which_run_it_was():
    gate = Gate()
    async with serving(gate.models) as served:
        asking = asyncio.create_task(client_of(served).chat.completions.create(**ASKED))
        await gate.reached.wait()
        await served.service.hand_over()
        with pytest.raises(openai.InternalServerError, match=r"Run \w+ is paused"):
            await asking
