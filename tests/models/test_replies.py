import json

import pytest

from moot.core.calls import Message, Model, ModelError
from moot.models.reasoning import split_reasoning
from tests.models.seating import PROVIDERS, SCHEMA, WIRES, request, seated
from tests.standins import Error, Raw, Reply

each_provider = pytest.mark.parametrize("provider", PROVIDERS)
each_way = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


async def ask(model, streamed, **settings):
    heard = []
    completion = await model.complete(request(**settings), heard.append if streamed else None)
    assert "".join(heard) == (completion.text if streamed else "")
    return completion


def constraints(schema):
    """Without what an SDK may add or remove harmlessly: a title, or the type beside an enum."""
    if not isinstance(schema, dict):
        return schema
    idle = {"title", "type"} if "enum" in schema else {"title"}
    return {key: constraints(value) for key, value in schema.items() if key not in idle}


def chat_completion(**choice):
    message = {"role": "assistant", "content": "Yes"}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"} | choice]
    return Raw(
        {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": choices}
    )


@pytest.mark.parametrize("provider", WIRES)
@each_way
async def test_an_answer_comes_with_its_usage_and_price(provider, streamed):
    async with seated(provider, "Take the train, naïvely 🚆.") as (model, server):
        completion = await ask(model, streamed)
        price = await model.price()
    assert isinstance(model, Model)
    assert (completion.text, completion.finish) == ("Take the train, naïvely 🚆.", "stop")
    assert (completion.input_tokens, completion.output_tokens) == (11, 7)
    assert completion.model_version == WIRES[provider][1]
    assert server.streams(server.requests[0]) == streamed
    if provider == "url":
        assert (price, completion.cost) == (None, None)
    else:
        assert completion.cost == pytest.approx(price.of(11, 7))
        assert (completion.cost == 0) == (provider == "ollama")


@each_way
async def test_a_reported_cost_beats_the_table(streamed):
    async with seated("openrouter", Reply("Yes.", cost=0.25)) as (model, _):
        assert (await ask(model, streamed)).cost == 0.25


@each_way
async def test_cost_is_unknown_without_a_price_or_without_usage(streamed):
    async with seated("openai", name="unheard-of") as (model, _):
        assert (await ask(model, streamed)).cost is None
    async with seated("openai", chat_completion()) as (model, _):
        assert (await ask(model, streamed)).cost is None


@each_provider
@each_way
async def test_unusable_replies_keep_their_usage(provider, streamed):
    replies = Reply(None), Reply("Half an ans", finish="length"), Reply(None, finish="filtered")
    async with seated(provider, *replies) as (model, _):
        got = [await ask(model, streamed) for _ in replies]
    assert [(c.text, c.finish, c.output_tokens) for c in got] == [
        ("", "stop", 7),
        ("Half an ans", "length", 7),
        ("", "filtered", 7),
    ]


@pytest.mark.parametrize("provider", WIRES)
@pytest.mark.parametrize("cut", ["drop", "end"])
async def test_a_cut_stream_returns_what_arrived_and_is_not_retried(provider, cut):
    async with seated(provider, Reply("I would say th", cut=cut)) as (model, server):
        completion = await ask(model, streamed=True)
    assert (completion.text, completion.finish) == ("I would say th", "cut")
    assert completion.cost == (0 if provider == "ollama" else None)
    assert len(server.requests) == 1


@each_provider
async def test_a_whole_reply_that_breaks_off_is_not_paid_for_twice(provider):
    async with seated(provider, Reply("Yes.", cut="drop")) as (model, server):
        assert (await model.complete(request())).finish == "cut"
    assert len(server.requests) == 1


@each_provider
@each_way
async def test_reasoning_is_kept_apart(provider, streamed):
    replies = Reply("Yes.", reasoning="Hmm."), "<think>Hmm.</think>\n\nYes."
    async with seated(provider, *replies) as (model, _):
        for _ in replies:
            completion = await ask(model, streamed)
            assert (completion.text, completion.reasoning) == ("Yes.", "Hmm.")


async def test_a_model_that_only_closes_its_reasoning_is_remembered():
    async with seated("url", "Let me see.</think>Yes.") as (model, _):
        first = await model.complete(request(), lambda text: None)
        second = await ask(model, streamed=True)
    assert (
        (first.text, first.reasoning) == (second.text, second.reasoning) == ("Yes.", "Let me see.")
    )


@each_way
async def test_reasoning_that_ran_out_of_tokens_is_no_answer(streamed):
    async with seated("url", Reply("<think>On one hand", finish="length")) as (model, _):
        completion = await ask(model, streamed)
    assert (completion.text, completion.reasoning) == ("", "On one hand")


@pytest.mark.parametrize(
    "text", ['{"text": "Strip </think> first"}', "Use <think>x</think> tags.", "End on `</think>`."]
)
def test_tags_that_an_answer_mentions_stay_in_it(text):
    assert split_reasoning(text) == (text, "")


async def test_a_server_that_ignores_stream_still_answers():
    async with seated("url", chat_completion()) as (model, _):
        completion = await ask(model, streamed=True)
    assert (completion.text, completion.finish) == ("Yes", "stop")


async def test_openrouter_need_not_name_its_upstream():
    async with seated("openrouter", chat_completion()) as (model, _):
        assert (await model.complete(request())).text == "Yes"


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
