import pytest

from moot.core.calls import Message, Model, ModelError
from moot.models.reasoning import AnswerStream, split_reasoning
from tests.models.seating import PROVIDERS, WIRES, ask, request, seated
from tests.standins import Error, Raw, Reply

each_provider = pytest.mark.parametrize("provider", PROVIDERS)
each_way = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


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


@pytest.mark.parametrize("provider", WIRES)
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


@each_way
@pytest.mark.parametrize(
    ("provider", "reason", "finish"),
    [
        ("google", "OTHER", "cut"),
        ("google", "RECITATION", "filtered"),
        ("anthropic", "pause_turn", "cut"),
        ("anthropic", "model_context_window_exceeded", "length"),
        ("url", "abort", "cut"),
        ("url", "insufficient_system_resource", "cut"),
        ("url", "eos", "stop"),
        ("url", "model_length", "length"),
    ],
)
async def test_only_a_reply_that_ended_by_itself_is_whole(provider, reason, finish, streamed):
    async with seated(provider, Reply("I would say", finish=reason)) as (model, _):
        assert (await ask(model, streamed)).finish == finish


async def test_a_refusal_is_no_answer():
    refusal = chat_completion(message={"role": "assistant", "content": None, "refusal": "I won't."})
    async with seated("openai", refusal) as (model, _):
        completion = await model.complete(request())
    assert (completion.text, completion.finish) == ("", "filtered")


async def test_openais_error_for_a_cap_spent_on_reasoning_is_a_reply_that_ran_out():
    said = "Could not finish the message because max_tokens or model output limit was reached."
    async with seated("openai", Error(400, said), name="gpt-5") as (model, server):
        completion = await model.complete(request())
    assert (completion.finish, completion.cost, len(server.requests)) == ("length", None, 1)


@each_way
@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic", "google"])
async def test_cached_and_reasoning_tokens_are_counted_once(provider, streamed):
    counts = {"input_tokens": 3000, "output_tokens": 500, "reasoning_tokens": 400}
    replies = Reply("Yes.", **counts), Reply("Yes.", cached_tokens=2000, **counts)
    async with seated(provider, *replies) as (model, _):
        fresh, cached = [await ask(model, streamed) for _ in replies]
        price = await model.price()
    assert (cached.input_tokens, cached.output_tokens) == (3000, 500)
    assert fresh.cost == pytest.approx(price.of(3000, 500))
    assert price.of(1000, 500) < cached.cost < fresh.cost


@each_way
async def test_an_answer_to_a_prompt_that_ollama_cut_short_is_a_failure(streamed):
    def of(words):
        return [Message(role="user", content="word " * words)]

    async with seated("ollama", Reply("Yes.", input_tokens=4010)) as (model, _):
        assert (await ask(model, streamed, messages=of(4000))).text == "Yes."
        with pytest.raises(ModelError, match=r"2,050 tokens.*OLLAMA_CONTEXT_LENGTH") as caught:
            await ask(model, streamed, messages=of(4100))
    assert caught.value.fault == "context"


async def test_a_cut_is_noticed_in_text_without_spaces():
    messages = [Message(role="user", content="这个方案的成本太高。" * 1000)]
    async with seated("ollama", Reply("Yes.", input_tokens=2050)) as (model, _):
        with pytest.raises(ModelError, match="too long"):
            await model.complete(request(messages=messages))


@pytest.mark.parametrize("size", [1, 3, 8, 100])
@pytest.mark.parametrize("opening", ["", "<think>", " <thinking>"])
def test_reasoning_is_held_back_however_the_stream_is_divided(opening, size):
    heard, content = [], f"{opening}I may write `</think>` here.</thinking>\n\nYes, go."
    stream = AnswerStream(heard.append, starts_in_reasoning=not opening)
    for start in range(0, len(content), size):
        stream.feed(content[start : start + size])
    assert "".join(heard) == "Yes, go."
