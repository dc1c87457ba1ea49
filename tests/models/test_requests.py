"""What goes on the wire, and what is left out once a model has refused it."""

import json
from typing import get_args

import pytest

from moot.core.calls import Effort, Message, ModelError
from tests.models.seating import PROVIDERS, SCHEMA, ask, request, seated
from tests.standins import Error

each_provider = pytest.mark.parametrize("provider", PROVIDERS)
each_way = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


def constraints(schema):
    """Without what an SDK may add or remove harmlessly: a title, or the type beside an enum."""
    if not isinstance(schema, dict):
        return schema
    idle = {"title", "type"} if "enum" in schema else {"title"}
    return {key: constraints(value) for key, value in schema.items() if key not in idle}


@pytest.mark.parametrize(
    ("provider", "cap", "schema"),
    [
        ("openai", "max_completion_tokens", "response_format.json_schema.schema"),
        ("openai-responses", "max_output_tokens", "text.format.schema"),
        ("openrouter", "max_tokens", "response_format.json_schema.schema"),
        ("ollama", "max_tokens", "response_format.json_schema.schema"),
        ("url", "max_tokens", "response_format.json_schema.schema"),
        ("anthropic", "max_tokens", "output_config.format.schema"),
        ("google", "generationConfig.maxOutputTokens", "generationConfig.responseJsonSchema"),
    ],
)
async def test_the_cap_and_the_schema_reach_the_provider_whole(provider, cap, schema):
    async with seated(provider) as (model, server):
        await model.complete(request(reply_schema=SCHEMA))

    def sent(path):
        value = server.bodies[0]
        for name in path.split("."):
            value = value[name]
        return value

    assert sent(cap) == 300
    assert constraints(sent(schema)) == constraints(SCHEMA)
    assert next(iter(sent(schema)["properties"])) == "text"


@each_provider
async def test_every_role_is_sent_in_order(provider):
    turns = [("system", "One"), ("user", "Two"), ("assistant", "Three"), ("user", "Four")]
    async with seated(provider) as (model, server):
        await model.complete(request(messages=[Message(role=r, content=c) for r, c in turns]))
    sent = json.dumps(server.bodies[0])
    assert "One" in sent
    assert sent.index("Two") < sent.index("Three") < sent.index("Four")


@pytest.mark.parametrize(
    "refusal", [Error(400, "response_format is unavailable"), Error(422, "Bad request")]
)
@each_way
async def test_a_refused_schema_goes_into_the_prompt_from_then_on(refusal, streamed):
    async with seated("url", lambda b: refusal if "response_format" in b else "{}") as (
        model,
        server,
    ):
        for _ in range(2):
            assert (await ask(model, streamed, reply_schema=SCHEMA)).text == "{}"
    assert ["response_format" in body for body in server.bodies] == [True, False, False]
    assert json.dumps(SCHEMA) in server.bodies[2]["messages"][-1]["content"]


async def test_a_guess_that_did_not_help_is_forgotten():
    async with seated("url", Error(400), Error(400), "{}") as (model, server):
        with pytest.raises(ModelError, match="refused the request"):
            await model.complete(request(reply_schema=SCHEMA))
        await model.complete(request(reply_schema=SCHEMA))
    assert "response_format" in server.bodies[2]


async def test_refused_settings_are_dropped_but_the_cap_never_is():
    def fussy(body):
        if "max_tokens" in body:
            return Error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        for name in ("temperature", "seed", "reasoning_effort", "stream_options"):
            if name in body:
                return Error(400, f"Unsupported parameter: '{name}'.")
        return "Yes."

    async with seated("url", fussy) as (model, server):
        for _ in range(2):
            await ask(model, streamed=True, temperature=0.2, seed=1, reasoning_effort="low")
    assert len(server.bodies) == 7
    assert server.bodies[-1]["max_completion_tokens"] == 300


async def test_known_models_get_only_the_settings_they_take(recwarn):
    settings = request(temperature=0.2, seed=2**40 + 5, reasoning_effort="low")
    async with seated("openai", name="gpt-5") as (model, reasoner):
        await model.complete(settings)
    async with seated("openai", name="gpt-4o") as (model, plain):
        await model.complete(settings)
    assert reasoner.bodies[0]["reasoning_effort"] == "low"
    assert "temperature" not in reasoner.bodies[0]
    assert (plain.bodies[0]["temperature"], plain.bodies[0]["seed"]) == (0.2, 5)
    assert "reasoning_effort" not in plain.bodies[0]
    assert not recwarn.list


@pytest.mark.parametrize(("cap", "budget"), [(300, None), (4000, 2000), (64000, 16384)])
async def test_claudes_thinking_budget_fits_under_the_cap(cap, budget):
    async with seated("anthropic") as (model, server):
        await model.complete(request(max_tokens=cap, reasoning_effort="high"))
    body = server.bodies[0]
    assert (body["max_tokens"], body.get("thinking", {}).get("budget_tokens")) == (cap, budget)


@pytest.mark.parametrize(
    ("name", "effort", "cap", "budget"),
    [
        ("gemini-2.5-pro", "high", 4000, 2000),
        ("gemini-2.5-pro", "medium", 64000, 8192),
        ("gemini-2.5-flash-lite", "minimal", 4000, 512),
        ("gemini-3.8-flash", "high", 4000, None),
    ],
)
async def test_geminis_thinking_budget_leaves_room_for_an_answer(name, effort, cap, budget):
    async with seated("google", name=name) as (model, server):
        await model.complete(request(max_tokens=cap, reasoning_effort=effort))
    assert server.bodies[0]["generationConfig"]["thinkingConfig"].get("thinking_budget") == budget


@pytest.mark.parametrize(
    "spec",
    [
        "openai:gpt-5",
        "openai:o3",
        "openai-responses:gpt-5",
        "anthropic:claude-sonnet-4-5",
        "anthropic:claude-opus-5-5",
        "google:gemini-2.5-flash-lite",
        "ollama:qwen3",
    ],
)
async def test_no_setting_is_sent_that_a_known_model_refuses(spec):
    provider, name = spec.split(":")
    async with seated(provider, name=name) as (model, server):
        for effort in (None, *get_args(Effort)):
            for cap in (300, 4000):
                settings = {"max_tokens": cap, "temperature": 1.5, "seed": 2**40 - 1}
                await model.complete(request(reasoning_effort=effort, **settings))
    assert server.refusals == []


async def test_a_model_without_system_messages_gets_them_in_the_users_turn():
    async with seated("google", name="gemma-3-27b-it") as (model, server):
        for _ in range(2):
            await model.complete(request(reply_schema=SCHEMA))
    (turn,) = server.bodies[-1]["contents"]
    assert turn["parts"][0]["text"].startswith("Be brief.\n\nWell?\n\nReply with one JSON")
    assert len(server.refusals) == 2


async def test_one_refused_schema_does_not_lose_the_others():
    quoted = SCHEMA | {"properties": SCHEMA["properties"] | {"position": {"enum": ['5" nails']}}}
    async with seated("openai") as (model, server):
        for schema in (quoted, SCHEMA):
            await model.complete(request(reply_schema=schema))
    assert ["response_format" in body for body in server.bodies] == [True, False, True]


async def test_openrouter_is_told_not_to_shorten_the_prompt():
    async with seated("openrouter") as (model, server):
        await model.complete(request(reasoning_effort="low"))
    assert server.bodies[0]["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert server.bodies[0]["reasoning"]["effort"] == "low"
