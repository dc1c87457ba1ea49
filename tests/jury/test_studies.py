"""Many juries: their rates, their shared budget, and stopping and resuming them."""

import asyncio

import pytest

from moot import InputError
from moot.core import intervals
from moot.core.history import start_of
from moot.engine.parts import part_id
from moot.reports.exports import EXPORTS
from moot.store.store import UnknownRun
from moot.testing import ModelError
from tests.cases import case, jurors
from tests.talkers import seating

CALLS_PER_JURY = 24


def studying(model, **more):
    return seating(model, **{"juries": 3, "max_statements": 6, **more})


def by_the_photo(asked):
    return {"position": "yes" if "black with rot" in asked.prompt else "no"}


def findings(verdict):
    trials = {"versions": {"__all__": {"trials": {"__all__": {"run_id"}}}}}
    return verdict.study.model_dump(exclude=trials)


async def test_juries_are_drawn_by_seed_and_give_rates_with_intervals(client):
    def by_outlook(asked):
        return {
            "position": "no" if "outlook: sceptical" in asked.prompt else "yes",
            "q_damages": len(asked.name) * 100,
        }

    model = jurors("", by_outlook)
    options = {"models": [model], "judge": "rules", "seed": 3, "juries": 8, "max_statements": 6}
    plan = await client.plan_jury(case(), **options)

    verdict = await client.jury(case(), **options)

    (version,) = verdict.study.versions
    panels = [start_of(await client.events(trial.run_id)).panel for trial in version.trials]
    doubters = [sum(m.persona.traits["outlook"] == "sceptical" for m in p.members) for p in panels]
    hung = sum(count > 1 for count in doubters)
    liable, _, damages = version.questions
    assert 0 < hung < 8
    assert [(r.answer, r.juries) for r in liable.rates] == [
        ("yes", 8 - hung),
        ("no", 0),
        (None, hung),
    ]
    assert liable.rates[0].share == intervals.proportion(8 - hung, 8)
    assert damages.spread.count == len(damages.awards) == 8 - hung
    sceptics = next(group for group in version.groups if group.value == "sceptical")
    assert sceptics.final_vote == {"no": sum(doubters)}
    assert verdict.status == "decided"
    assert verdict.usage.calls == len(model.requests) == plan.calls
    assert await client.runs() == [verdict]
    assert (await client.stats()).usage.calls == verdict.usage.calls


async def test_a_comparison_puts_both_versions_to_the_same_jurors(client):
    verdict = await client.jury(
        case(), **studying(jurors("yyyyyy", by_the_photo), without=["photo"])
    )

    first, second = verdict.study.versions
    for pair in zip(first.trials, second.trials, strict=True):
        a, b = [start_of(await client.events(trial.run_id)) for trial in pair]
        assert (a.panel, a.settings) == (b.panel, b.settings)
    changes = {(d.measure, d.answer): d.change for d in verdict.study.differences}
    assert changes["verdicts", "yes"].value == changes["votes", "yes"].value == -1
    assert changes["verdicts", "yes"].high > -1
    assert changes["award", None].value == -250
    report = EXPORTS["md"](await client.events(verdict.run_id))
    assert "What changes without Photo" in report and "not been validated" in report


async def test_another_argument_reaches_only_the_second_version(client):
    model = jurors(
        "yyyyyy", lambda a: {"position": "no"} if "It was borrowed" in a.prompt else None
    )

    verdict = await client.jury(
        case(), **studying(model, juries=1, argument={"birch": "It was borrowed."})
    )

    assert [version.trials[0].answer for version in verdict.study.versions] == ["yes", "no"]


async def test_incomplete_juries_are_counted_apart_and_can_be_retried(client):
    failed = []

    def fails_twice(asked):
        if asked.stage == "final" and len(failed) < 2:
            failed.append(asked.name)
            return ModelError("server", "Down.")
        return None

    model = jurors("yyyyyy", fails_twice)
    verdict = await client.jury(case(), **studying(model, settings={"parts_at_once": 1}))

    (version,) = verdict.study.versions
    assert (version.complete, version.incomplete, len(verdict.failures)) == (2, 1, 2)
    assert version.questions[0].rates[0].share.value == 1
    retried = await client.retry(verdict.run_id)
    assert (retried.study.versions[0].complete, retried.usage.calls) == (3, 2)


async def test_the_cap_on_calls_holds_across_the_juries_and_across_a_resume(client):
    whole = await client.jury(case(), **studying(jurors("yyyyyn")))
    for cap in (5, 30, 70):
        model = jurors("yyyyyn")

        verdict = await client.jury(case(), **studying(model, max_calls=cap))
        assert (verdict.stop_reason, verdict.usage.calls) == ("budget", len(model.requests))
        assert len(model.requests) <= cap
        await client.resume(verdict.run_id, max_calls=cap + 1)
        assert len(model.requests) <= cap + 1
        resumed = await client.resume(verdict.run_id, max_calls=3 * CALLS_PER_JURY)

        assert findings(resumed) == findings(whole)
        assert resumed.usage.calls == len(model.requests) == 3 * CALLS_PER_JURY


async def test_money_that_other_juries_only_set_aside_stops_nobody(client):
    # One round of ballots could cost $0.11, so only one jury's fits at a time.
    verdict = await client.jury(case(), **studying(jurors("yyyyyn"), budget=0.2))

    assert (verdict.status, verdict.study.versions[0].complete) == ("decided", 3)
    assert verdict.usage.cost <= 0.2


@pytest.mark.parametrize(("how", "status"), [("cancel", "cancelled"), ("interrupt", "paused")])
async def test_stopping_a_study_stops_its_juries_and_resuming_repeats_nothing(client, how, status):
    whole = await client.jury(case(), **studying(jurors("yyyyyn")))
    waiting, held_up = [], asyncio.Event()

    async def hold():
        waiting.append(True)
        if len(waiting) == 2:
            held_up.set()
        await asyncio.Event().wait()

    model = jurors(
        "yyyyyn", lambda a: hold() if a.stage == "turn" and not held_up.is_set() else None
    )
    run = await client._desk.start_jury(case(), studying(model, settings={"parts_at_once": 2}))
    run_id, driving = run.journal.run_id, asyncio.create_task(client._desk.runner.drive(run))
    await held_up.wait()
    await client.cancel(run_id) if how == "cancel" else driving.cancel()
    await asyncio.gather(driving, return_exceptions=True)

    stopped = await client.verdict(run_id)
    parts = [await client.verdict(part_id(run_id, number)) for number in (1, 2)]
    assert [verdict.status for verdict in (stopped, *parts)] == [status] * 3
    assert stopped.usage.calls == 12
    with pytest.raises(UnknownRun):
        await client.verdict(part_id(run_id, 3))
    with pytest.raises(InputError, match="Resume that one"):
        await client.resume(parts[0].run_id)
    assert findings(await client.resume(run_id)) == findings(whole)
    assert len(model.requests) == 3 * CALLS_PER_JURY + len(waiting)


async def test_a_juror_of_a_study_can_be_questioned_and_deleting_it_takes_its_juries(client):
    model = jurors("yyyyyn")
    verdict = await client.jury(case(), **studying(model, juries=2))
    second = verdict.study.versions[0].trials[1].run_id

    with pytest.raises(InputError, match="from 1 to 2"):
        await client.question(verdict.run_id, "Ana", "Why?")
    answer = await client.question(verdict.run_id, "Ana", "Why?", jury=2)

    assert answer.parent == second
    assert "damages: 100" in model.asked[-1].prompt and "A ladder broke." in model.asked[-1].prompt
    await client.delete(verdict.run_id)
    with pytest.raises(UnknownRun):
        await client.verdict(second)


def test_intervals_match_worked_values():
    def bounds(interval):
        return pytest.approx((interval.low, interval.high), abs=0.002)

    assert bounds(intervals.proportion(8, 10)) == (0.490, 0.943)
    assert bounds(intervals.proportion(0, 20)) == (0, 0.161)
    assert bounds(intervals.mean([1, 2, 3])) == (-0.484, 4.484)
    assert bounds(intervals.mean(range(11))) == (2.772, 7.228)
    assert bounds(intervals.mean([0, -1 / 3], -1, 1)) == (-1, 1)
    assert intervals.mean([4]).low is intervals.mean([4, 4]).low is None
    pairs = [(False, True)] * 6 + [(True, False)] + [(True, True)] * 13
    assert bounds(intervals.paired_proportions(pairs)) == (-0.006, 0.461)


async def test_a_cap_buys_whole_juries_and_none_can_be_deleted_to_free_it(client):
    options = studying(jurors("yyyyyn"), juries=10, max_calls=5 * CALLS_PER_JURY)
    (version,) = (await client.jury(case(), **options)).study.versions
    assert (version.complete, version.incomplete) == (5, 5)
    with pytest.raises(InputError, match="a part of run"):
        await client.delete(version.trials[0].run_id)
