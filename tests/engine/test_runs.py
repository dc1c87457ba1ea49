import asyncio
from contextlib import aclosing

import pytest

import moot
from moot import InputError, Member, Moot
from moot.core.events import CallFinished, TextDelta
from moot.core.history import of_type
from moot.testing import Completion, ModelError, ScriptedModel
from tests.panelists import PRICE, REASONS, chair, panel_of, panelist, prompt_of

WRONG_KEY = ModelError("key", "The key was refused.")


def stuck(spec):
    """A model that never answers, and an event that is set once it has been asked."""
    asked = asyncio.Event()

    async def hang(request):
        asked.set()
        await asyncio.Event().wait()

    return ScriptedModel(spec, hang), asked


def test_the_blocking_call():
    verdict = moot.ask("Go?", motion=True, models=panel_of("FOR", "FOR"), chair=chair())
    assert verdict.answer == "FOR"


async def test_the_blocking_call_works_under_a_running_loop_as_in_a_notebook():
    assert moot.ask("Go?", motion=True, models=panel_of("FOR"), protocol="vote").answer == "FOR"


async def test_streaming_gives_prose_and_every_stored_event(client):
    options = {"motion": True, "models": panel_of("FOR", "FOR"), "protocol": "vote"}
    heard = [event async for event in moot.stream("Go?", **options)]
    assert sorted(delta.text for delta in of_type(TextDelta, heard)) == REASONS[:2]
    stored = [event for event in heard if not isinstance(event, TextDelta)]
    assert stored == await client.events("last")
    assert heard[-1].verdict.answer == "FOR"


async def test_leaving_a_stream_pauses_the_run_and_keeps_what_was_paid_for(client):
    (quick,), (slow, _) = panel_of("FOR"), stuck("test:slow")
    stream = client.stream("Go?", motion=True, models=[quick, slow], protocol="vote")
    async with aclosing(stream) as events:
        async for event in events:
            if isinstance(event, CallFinished):
                break
    assert (await client.verdict("last")).status == "paused"

    async with Moot(models=[quick, panelist("test:slow", "FOR")]) as again:
        assert (await again.resume("last")).final_vote == {"FOR": 2}
    assert len(quick.requests) == 1


async def test_a_run_has_one_driver_and_another_can_cancel_it(client):
    model, asked = stuck("test:slow")
    driving = asyncio.create_task(client.ask("Go?", models=[model]))
    await asked.wait()
    async with Moot(models=[model]) as other:
        for forbidden in (other.resume, other.delete):
            with pytest.raises(InputError, match="another process"):
                await forbidden("last")
        cancelled = await other.cancel("last")
    assert (cancelled.status, cancelled.stop_reason) == ("cancelled", "person")
    assert await driving == cancelled


async def test_a_finished_run_is_not_run_again_or_cancelled(client):
    models = panel_of("FOR")
    verdict = await client.ask("Go?", motion=True, models=models, protocol="vote")
    assert await client.resume(verdict.run_id[:5]) == verdict
    assert len(models[0].requests) == 1
    with pytest.raises(InputError, match="already ended"):
        await client.cancel(verdict.run_id)


@pytest.mark.parametrize("failure", [WRONG_KEY, "no idea"])
async def test_a_retry_is_a_linked_run_that_pays_only_for_what_changed(client, failure):
    good = panel_of("FOR", "AGAINST")
    models = [*good, panelist("test:late", "FOR", answer=failure)]
    first = await client.ask("Go?", motion=True, models=models, protocol="vote")

    async with Moot(models=[*good, panelist("test:late", "FOR")]) as fixed:
        second = await fixed.retry(first.run_id)

    assert (first.status, second.status, second.parent) == ("needs_human", "decided", first.run_id)
    assert (second.usage.calls, [len(model.requests) for model in good]) == (1, [1, 1])
    assert await client.verdict(first.run_id) == first


async def test_a_retry_can_seat_another_model(client):
    models = [*panel_of("FOR"), panelist("test:retired", answer=WRONG_KEY)]
    await client.ask("Go?", motion=True, models=models, protocol="vote")
    async with Moot(models=[*models, panelist("test:new", "FOR")]) as again:
        assert (await again.retry("last", {"retired": "test:new"})).final_vote == {"FOR": 2}


async def test_a_decision_is_stored_and_reaches_a_follow_up(client):
    models = panel_of("FOR", "AGAINST")
    split = await client.ask("Ship on Friday?", motion=True, models=models, chair=chair())
    with pytest.raises(InputError, match="no option 7"):
        await client.decide(split.run_id, "7", "Because.")

    await client.decide(split.run_id, "2", "Support is away.", by="Ops")

    (stored,) = await client.runs()
    assert (stored.status, stored.answer) == ("decided", split.decision_options[1].title)
    assert (stored.decision.reason, stored.escalations) == ("Support is away.", split.escalations)
    follow_up = await client.ask("And on Monday?", follow=split.run_id)
    assert (follow_up.parent, follow_up.seats) == (split.run_id, 2)
    context = prompt_of(models[0].requests[-1])
    assert "> Ship on Friday?" in context and "Support is away." in context


async def test_seats_have_their_own_settings_and_the_run_records_them():
    answer = Completion(text="Yes.", reasoning="Hmm.", model_version="m-2026", output_tokens=9)
    model = ScriptedModel("test:m", [answer], price=PRICE)
    member = Member(
        name="Ana",
        model="test:m",
        temperature=0,
        reasoning_effort="high",
        max_words=20,
        max_tokens=99,
        templates={"answer": "{{ member.name }}: {{ words }} words."},
    )
    async with Moot(models=[model]) as client:
        verdict = await client.ask("Go?", members=[member], protocol="vote", temperature=1)
        (call,) = of_type(CallFinished, await client.events("last"))
    request = call.steps[0].request
    assert (request.temperature, request.reasoning_effort, request.max_tokens) == (0, "high", 99)
    assert request.messages[-1].content == "Ana: 20 words."
    assert (verdict.answer, call.completions[0].reasoning) == ("Yes.", "Hmm.")
    (seat,) = verdict.usage_by_member
    assert (seat.model_versions, seat.usage.cost) == (("m-2026",), 9 * 4 / 1e6)


async def test_an_unknown_price_is_not_zero(client):
    options = {"models": panel_of("FOR", price=None), "motion": True, "protocol": "vote"}
    with pytest.raises(InputError, match="--max-calls"):
        await client.ask("Go?", budget=1, **options)
    verdict = await client.ask("Go?", budget=1, max_calls=3, **options)
    assert verdict.usage.cost is None
    assert "price of test:model-0 is unknown" in verdict.notices[0]


async def test_text_that_databases_refuse_is_stored(client):
    reply = '{"text": "a\\u0000b\\ud800", "position": "FOR"}'
    models = [ScriptedModel("test:m", [reply])]
    await client.ask("Go\x00\udc80?", motion=True, models=models, protocol="vote")
    verdict = await client.verdict("last")
    assert (verdict.question, verdict.members[0].final.text) == ("Go��?", "a�b�")


async def test_the_scripted_model_is_strict(client):
    with pytest.raises(AssertionError, match="no step for call 2"):
        await client.ask("Go?", models=[ScriptedModel("test:m", ["Yes."])])
    assert (await client.verdict("last")).status == "failed"
    with pytest.raises(AssertionError, match="unused"), ScriptedModel("test:m", ["Yes."]):
        pass


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        ("  ", {}, "question is empty"),
        ("Q?", {"options": ["Yes", " yes"]}, "given twice"),
        ("Q?", {"options": ["Yes"]}, "2 to 26 options"),
        ("Q?", {"options": ["A", "B"], "motion": True}, "only one of"),
        ("Q?", {"protocol": "delfi"}, "Did you mean 'delphi'"),
        ("Q?", {"temprature": 1}, "Did you mean 'temperature'"),
        ("Q?", {"rounds": 0}, "rounds"),
        ("Q?", {"budget": float("nan")}, "budget"),
        ("Q?", {"models": ["opnai:gpt"]}, "Did you mean 'openai'"),
        ("Q?", {"models": ["openai:gpt"]}, "gpt: .*OPENAI_API_KEY"),
        ("Q?", {"models": ["local"], "chair": "openai:gpt", "local_only": True}, "Chair: .*OpenAI"),
        ("Q?", {"judge": "openai:gpt", "local_only": True}, "Judge: .*OpenAI"),
        ("Q?", {"follow": "nope"}, "no run 'nope'"),
        ("Q?", {"panel": "enginering"}, "Did you mean 'engineering'"),
        ("Q?", {"members": [Member(name="A", model="local", templates={"anser": ""})]}, "'answer'"),
        ("Q?", {"members": [Member(name="A", model="local", templates={"rank": "{%"})]}, "line 1"),
    ],
)
async def test_bad_input_is_refused_before_a_run_exists(client, question, options, message):
    with pytest.raises(InputError, match=message):
        await client.ask(question, **options)
    assert await client.runs() == []


async def test_a_number_that_could_be_an_answer_or_an_option_is_not_guessed(client):
    split = await client.ask("How many?", number=True, models=panel_of(2, 30, 500), protocol="vote")
    with pytest.raises(InputError, match="option 2"):
        await client.decide("last", "2", "Cheap.")
    assert (await client.decide("last", "250", "Halfway.")).answer == 250
    chosen = await client.decide("last", "Option 2", "On reflection.")
    assert chosen.answer == int(split.decision_options[1].title)


async def test_a_follow_up_leaves_behind_what_belonged_to_the_earlier_question(client):
    options = {"number": True, "models": panel_of(1, 9), "protocol": "vote"}
    assert (await client.ask("How many?", tolerance=1000, **options)).status == "decided"
    assert (await client.ask("And then?", follow="last", number=True)).status == "needs_human"
