"""Evaluations that ask a panel."""

import asyncio
from pathlib import Path

import pytest

from moot import InputError, Moot, MootError
from moot.api.evaluating import Bench
from moot.testing import ModelError
from tests.evaluation.panels import asked, invented, live, written
from tests.panelists import panel_of

THREE = {"ace": 0.9, "bee": 0.7, "cat": 0.6}
DOWN = ModelError("server", "The provider is down.")


async def evaluate_async(path, **options):
    async with Moot() as moot:
        return await moot.evaluate(path, **options)


async def calibrate_async(path, **options):
    async with Moot() as moot:
        return await moot.calibrate(path, **options)


def whole_rows(count):
    """With no abstentions, whose repairs would add calls."""
    return [row for row in invented(40, skills=THREE) if all(row["answers"].values())][:count]


def run(rows, models, **options):
    path = written(rows, "live.jsonl", without=["answers"])
    return evaluate_async(path, models=models, judge="rules", **options)


@pytest.mark.parametrize("max_error", [None, 0.15])
async def test_live_replayed_and_auto_all_decide_alike(client, max_error):
    calibration = await calibrate_async(written(invented(400)))
    rows = invented(8, seed=4)
    rows[0]["answers"]["ace"] = None
    # A repair is a call that the record doesn't have.
    options = {"calibration": calibration, "max_error": max_error, "settings": {"repairs": 0}}

    replayed = await evaluate_async(written(rows), **options)

    assert (await run(rows, live(rows)[::-1], **options)).rows == replayed.rows
    assert len({result.calls for result in replayed.rows}) > 1
    for row, result in zip(rows, replayed.rows, strict=True):
        given = {"options": row["options"], "category": row["category"], "models": live(rows)}
        verdict = await client.ask(row["question"], protocol="auto", **given, **options)
        assert verdict.answer == row["options"]["ABCDE".index(result.answer)]
        assert (verdict.confidence, verdict.needs_human_review) == (
            result.confidence,
            result.escalated,
        )
        assert verdict.usage.calls == result.calls or "deliberated" in verdict.stop_detail


async def test_blind_answers_are_shared_and_each_method_pays_for_its_own(client):
    rows = whole_rows(4)
    models, protocols = live(rows), ["council", "delphi"]
    path = written(rows, without=["answers"])
    plan = await Bench(client._desk, path, {"models": models, "protocols": protocols}).plan()
    assert asked(models) == 0

    found = await run(rows, models, protocols=protocols)

    assert asked(models) == found.usage.calls == plan.calls == 4 * (3 + 4 + 7)
    calls = {method.name: method.calls for method in found.methods}
    assert (calls["ace"], calls["plain vote"]) == (1, 3)
    assert (calls["council protocol"], calls["delphi protocol"]) == (7, 10)
    assert found.method("plain vote").cost == pytest.approx(sum(m.cost for m in found.methods[:3]))
    (listed,) = await client.runs()
    assert listed.usage == found.usage == (await client.stats()).usage

    assert await run(rows, models, protocols=protocols) == found
    assert asked(models) == plan.calls


@pytest.mark.parametrize("limit", [{"max_calls": 24}, {"budget": 0.12}])
async def test_one_budget_holds_for_all_and_a_larger_one_goes_on(limit):
    rows = whole_rows(6)
    models = live(rows)
    for model in models:

        async def wordy(request, on_text=None, complete=model.complete):
            return (await complete(request, on_text)).model_copy(update={"output_tokens": 400})

        model.complete = wordy

    cut = await run(rows, models, protocols=["council"], **limit)

    assert asked(models) <= limit.get("max_calls", 42) and cut.usage.cost <= limit.get("budget", 1)
    assert cut.questions >= 2 and cut.left_out and "left out of every method" in cut.notices[0]
    assert sorted([*cut.left_out, *(row.id for row in cut.rows)]) == [row["id"] for row in rows]
    before = asked(models)
    assert (await run(rows, models, protocols=["council"], **limit)).rows == cut.rows
    assert asked(models) == before
    assert (await run(rows, models, protocols=["council"])).questions == 6
    assert asked(models) <= 6 * 7 + 2  # Only the write-ups of shortened runs were extra.


async def test_rows_go_side_by_side_and_an_interruption_loses_nothing():
    rows, waiting = whole_rows(4), []
    models, all_begun = live(rows), asyncio.Event()

    async def stuck(request, on_text=None):
        waiting.append(request)
        if len(waiting) == len(rows):
            all_begun.set()
        await asyncio.Event().wait()

    answer, models[2].complete = models[2].complete, stuck
    task = asyncio.create_task(run(rows, models))
    await asyncio.wait_for(all_begun.wait(), 60)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    models[2].complete = answer

    assert (await run(rows, models)).usage.calls == asked(models) == 12


async def test_calibrating_reuses_an_evaluations_answers():
    rows = whole_rows(10)
    models = live(rows)
    await run(rows, models, limit=4)
    calibration = await calibrate_async("live.jsonl", models=models, rounds=2, timeout=9)
    assert asked(models) == 30
    assert calibration == await calibrate_async(written(rows))


async def test_a_failed_member_abstains_until_it_is_asked_again():
    rows = whole_rows(3)
    models = live(rows)

    async def down(request, on_text=None):
        raise DOWN

    answer, models[0].complete = models[0].complete, down
    found = await run(rows, models)
    assert found.method("ace").accuracy == 0 and "ace abstained on 3" in found.notices[0]
    models[0].complete = answer
    assert await run(rows, models) == found

    again = await run(rows, models, retry_failed=True)
    assert again.rows == (await evaluate_async(written(rows))).rows
    assert (asked(models), again.method("plain vote").calls) == (9, 3)
    assert await run(rows, models) == again


async def test_a_panel_that_is_down_stops_the_evaluation_and_is_asked_again_next_time():
    rows, tries = whole_rows(20), []
    models = live(rows)

    async def down(request, on_text=None):
        tries.append(request)
        raise DOWN

    for model in models:
        model.complete = down
    with pytest.raises(MootError, match="The provider is down"):
        await run(rows, models, settings={"parts_at_once": 2})
    assert len(tries) <= 4 * 3
    assert (await run(rows, live(rows), limit=2, settings={"parts_at_once": 2})).questions == 2


async def test_numbers_are_read_alike_for_every_method():
    answers = {"ace": "$1,200", "bee": 1200.0, "cat": "1.3k"}
    rows = [{"id": "n", "question": "How much?", "gold": 1200, "answers": answers}]
    for found in (
        await run(rows, live(rows), protocols=["vote"]),
        await evaluate_async(written(rows)),
    ):
        assert [method.accuracy for method in found.methods[:5]] == [1, 1, 0, 1, 1]
        assert found.methods[-1].accuracy == 1 and repr(found.rows[0].answer) == "1200"


async def test_a_bad_row_stops_it_before_any_call():
    rows = whole_rows(3)
    rows[2]["gold"] = "mauve"
    with pytest.raises(InputError, match="line 3"):
        await run(rows, models := live(rows))
    assert asked(models) == 0


async def test_the_statistics_count_an_evaluation_as_one_run(client):
    Path("two.csv").write_text("question,option_a,option_b,gold\nHot?,Tea,Ice,A\nCold?,Tea,Ice,B\n")
    found = await client.evaluate("two.csv", models=panel_of("Tea", "Tea"), protocols=["auto"])
    stats = await client.stats()
    assert (stats.runs, [*stats.protocols], stats.usage) == (1, ["evaluation"], found.usage)
