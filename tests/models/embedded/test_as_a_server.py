"""NAME@URL against a real OpenAI-compatible server: llama.cpp's own."""

import json

import pytest

from moot.core.calls import Message, ModelError
from moot.core.schemas import BOOLEAN, nullable, object_schema, one_of
from moot.models.embedded.cache import obtain
from moot.models.embedded.launch import launch
from moot.models.embedded.source import parse_source
from moot.models.limits import Limits
from moot.models.pool import ModelPool
from tests.models.seating import ask

SCHEMA = object_schema({"position": one_of(["Thé", "Café"]), "sure": nullable(BOOLEAN)})


@pytest.fixture(scope="module")
def spec():
    file = obtain(parse_source("local:HuggingFaceTB/SmolLM2-135M-Instruct"), lambda _: None)
    server = launch(file.path, "its-key")
    yield f"smol@{server.listening_address}/v1"
    del server


@pytest.fixture
async def pool():
    async with ModelPool({"RIGHT": "its-key", "WRONG": "another"}, Limits()) as models:
        yield models


@pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])
async def test_it_follows_a_schema_and_a_cap(spec, pool, streamed):
    model = pool.get(spec, api_key_env="RIGHT")
    settings = {"seed": 1, "temperature": 0, "reasoning_effort": "none"}
    filled = await ask(model, streamed, reply_schema=SCHEMA, **settings)
    assert filled.finish == "stop"
    assert json.loads(filled.text)["position"] in ("Thé", "Café")
    capped = await ask(model, streamed, reply_schema=SCHEMA, max_tokens=2, **settings)
    assert (capped.finish, capped.output_tokens) == ("length", 2)
    assert capped.input_tokens == filled.input_tokens > 0


@pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize(
    ("key", "words", "fault"), [("WRONG", 1, "key"), ("RIGHT", 5000, "context")]
)
async def test_its_errors_are_understood(spec, pool, key, words, fault, streamed):
    messages = [Message(role="user", content="word " * words)]
    with pytest.raises(ModelError) as caught:
        await ask(pool.get(spec, api_key_env=key), streamed, messages=messages)
    assert caught.value.fault == fault
