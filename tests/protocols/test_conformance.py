"""What every protocol must do."""

import pytest

from moot.core.events import CallFinished, RunFinished
from moot.core.history import of_type, verdict_of
from moot.protocols.registry import BUILT_IN
from moot.store.appending import Append
from moot.testing import Completion, ModelError
from tests.panelists import REASONS, broken, chair, panel_of, panelist, prompt_of

QUESTIONS = {
    "choice": ({"options": ["Postgres", "SQLite"]}, ["SQLite", "Postgres", "SQLite"]),
    "motion": ({"motion": True}, ["FOR", "AGAINST", "FOR"]),
    "number": ({"number": True}, [100, 110, 105]),
    "open": ({}, [None, None, None]),
}
DOWN = ModelError("server", "The provider is down.", "Try later.")


@pytest.fixture(params=BUILT_IN)
def protocol(request):
    return request.param


def asking(protocol, kind, models, **more):
    return {
        "protocol": protocol,
        "models": models,
        "chair": chair(),
        "seed": 7,
        "judge": "rules",
        **QUESTIONS[kind][0],
        **more,
    }


def outcome(verdict):
    return verdict.model_dump(exclude={"run_id", "created_at"})


def requests_to(options):
    return sum(len(model.requests) for model in (*options["models"], options["chair"]))


@pytest.mark.parametrize("kind", QUESTIONS)
async def test_reaches_an_outcome_within_its_plan(client, protocol, kind):
    options = asking(protocol, kind, panel_of(*QUESTIONS[kind][1]))
    plan = await client.plan("Which way?", **options)
    assert requests_to(options) == 0

    verdict = await client.ask("Which way?", **options)

    assert (verdict.status, verdict.failures) == ("decided", ())
    assert verdict.stop_reason and verdict.summary
    assert plan.fewest_calls <= verdict.usage.calls == requests_to(options) <= plan.calls
    events = await client.events(verdict.run_id)
    assert [event.seq for event in events] == list(range(1, len(events) + 1))
    assert await client.runs() == [verdict]


@pytest.mark.parametrize(
    "reply",
    [
        DOWN,
        "",
        '{"text": "Go", "position": "SQLite"',
        Completion(text='{"text": "Go", "position": "SQLite"}', finish="length"),
        Completion(text='{"text": "Go", "position": "SQLite"}', finish="cut"),
    ],
)
async def test_a_failure_is_never_a_vote(client, protocol, reply):
    models = [*panel_of("SQLite", "Postgres"), broken("test:broken", reply)]

    verdict = await client.ask("Which?", **asking(protocol, "choice", models))

    assert verdict.first_vote == verdict.final_vote == {"Postgres": 1, "SQLite": 1}
    assert verdict.answer is None
    assert [failure.model for failure in verdict.failures] == ["test:broken"]
    assert len(models[2].requests) == (1 if reply is DOWN else 2)


async def test_fails_when_nobody_answers(client, protocol):
    options = asking(protocol, "motion", [broken(f"test:m{i}", DOWN) for i in range(3)])

    verdict = await client.ask("Go?", **options)

    assert (verdict.status, verdict.answer, len(verdict.failures)) == ("failed", None, 3)
    assert options["chair"].requests == []


async def test_the_cap_on_calls_holds_and_a_larger_one_finishes_the_run(client, protocol):
    whole = await client.ask("Go?", **asking(protocol, "open", panel_of(None, None, None)))
    for cap in range(1, whole.usage.calls):
        options = asking(protocol, "open", panel_of(None, None, None), max_calls=cap)
        verdict = await client.ask("Go?", **options)
        assert requests_to(options) <= cap
        assert verdict.stop_reason == "budget"
        assert verdict.status in ("failed", "needs_human")

        resumed = await client.resume(verdict.run_id, max_calls=100)
        assert (resumed.status, resumed.members) == (whole.status, whole.members)
        # Only the write-up of the shortened run was extra.
        assert requests_to(options) <= whole.usage.calls + 1


@pytest.mark.parametrize("budget", [0.01, 0.06, 0.09, 0.12, 0.15, 0.2])
async def test_the_budget_holds_when_every_reply_is_as_long_as_allowed(client, protocol, budget):
    options = asking(protocol, "motion", panel_of("FOR", "FOR", "AGAINST"), budget=budget)
    for model in (*options["models"], options["chair"]):

        async def longest(request, on_text=None, complete=model.complete):
            reply = await complete(request, on_text)
            return reply.model_copy(update={"output_tokens": request.max_tokens})

        model.complete = longest

    verdict = await client.ask("Go?", **options)

    assert verdict.usage.cost <= budget
    assert (verdict.usage.calls == 0) == (verdict.status == "failed")


@pytest.mark.parametrize(("kind", "limit"), [("motion", None), ("open", None), ("open", 5)])
async def test_resuming_from_any_prefix_gives_the_same_verdict(
    client, database, protocol, kind, limit
):
    def options():
        models = [*panel_of(*QUESTIONS[kind][1]), broken("test:mute", "")]
        return asking(protocol, kind, models, max_calls=limit)

    whole = await client.ask("Go?", **options())
    events = await client.events(whole.run_id)
    assert isinstance(events[-1], RunFinished)
    await client.delete(whole.run_id)
    # Every prefix on SQLite, and enough of them on the slower PostgreSQL.
    for length in range(1, len(events), 1 if database == "sqlite" else 7):
        fresh, prefix = options(), events[:length]
        client._desk.models.given = {m.spec: m for m in (*fresh["models"], fresh["chair"])}
        client._desk.store.append([Append(whole.run_id, 0, prefix, verdict_of(prefix))])
        assert outcome(await client.resume(whole.run_id)) == outcome(whole)
        assert requests_to(fresh) == whole.usage.calls - len(of_type(CallFinished, prefix))
        assert len(await client.events(whole.run_id)) == len(events) + 1
        await client.delete(whole.run_id)


@pytest.mark.parametrize("kind", ["choice", "open"])
async def test_arrival_order_changes_nothing(client, protocol, kind):
    results = []
    for delays in [(0, 1, 2), (2, 1, 0), (1, 2, 0)]:
        models = [
            panelist(f"test:m{i}", QUESTIONS[kind][1][i], REASONS[i], delay=delays[i])
            for i in range(3)
        ]
        verdict = await client.ask("Which?", **asking(protocol, kind, models))
        results.append((outcome(verdict), [model.requests for model in models]))
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("kind", ["choice", "open"])
async def test_no_identity_leaks_and_openings_are_blind(client, protocol, kind):
    said = {
        "test:claude-opus-9": f"As Claude, made by Anthropic, I say this. {REASONS[0]}",
        "test:openai/gpt-7": f"I am GPT-7, a model trained by OpenAI. {REASONS[1]}",
        "test:zephyr-x1": f"{REASONS[2]} That is zephyr-x1 speaking.\n— Zephyr-X1",
    }
    positions = QUESTIONS[kind][1]
    models = [panelist(spec, positions[i], text) for i, (spec, text) in enumerate(said.items())]
    options = asking(protocol, kind, models)

    await client.ask("Which?", **options)

    giveaways = [("claude", "anthropic"), ("gpt", "openai"), ("zephyr",)]
    for seat, model in enumerate([*models, options["chair"]]):
        seen = " ".join(map(prompt_of, model.requests)).lower()
        others = [word for i, words in enumerate(giveaways) if i != seat for word in words]
        assert [word for word in others if word in seen] == []
    for model in models:
        assert not any(reason in prompt_of(model.requests[0]) for reason in REASONS)
