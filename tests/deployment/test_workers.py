"""Servers and workers in the test's own loop, on PostgreSQL."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from moot import InputError
from moot.api.desk import Desk
from moot.core.events import CallFinished, RunResumed
from moot.core.history import of_type
from moot.engine.parts import part_id
from moot.server.workers.worker import Shift, work
from moot.store import queue
from moot.store.appending import Fence
from tests.commands import seats
from tests.panelists import chair, panel_of, prompt_of
from tests.postgres import sql
from tests.server.serving import MOTION, Gate, all_frames, serving
from tests.server.test_juries import CASE

pytestmark = pytest.mark.usefixtures("postgres")
STUDY = {"case": CASE, "juries": 4, "max_statements": 6, "seed": 1}


@asynccontextmanager
async def working(models, concurrency=8, dead_after=1.2):
    stop = asyncio.Event()
    async with Desk(models=[chair(), *models]) as desk:
        task = asyncio.create_task(work(desk, Shift(concurrency, dead_after, grace=0), stop))
        try:
            yield desk
        finally:
            stop.set()
            await task


def queueing(models=None, /, **more):
    return serving(models, for_workers=True, **more)


async def study(served, **more):
    return (await served.http.post("/v1/juries", json=STUDY | more)).json()["run_id"]


def calls_of(*models):
    return sum(len(model.requests) for model in models)


async def test_any_server_streams_a_run_whose_document_came_through_the_database():
    idle, models = panel_of("FOR", "FOR", "FOR"), panel_of("FOR", "FOR", "FOR")
    async with queueing(idle) as first, queueing(idle) as second:
        file = {"file": ("memo.md", b"The lease ends in March.")}
        upload = (await first.http.post("/v1/documents", files=file)).json()
        run_id = await second.start(documents=[upload["id"]])
        reading = asyncio.create_task(all_frames(first, run_id))
        assert "moot_runs_waiting 1.0" in (await first.http.get("/metrics")).text
        async with working(models):
            frames = await reading
    assert [id for id, _ in frames] == list(range(1, len(frames) + 1))
    assert (frames[-1][1]["verdict"]["status"], calls_of(*idle)) == ("decided", 0)
    assert "The lease ends in March." in prompt_of(models[0].requests[0])


async def test_a_cancel_needs_no_worker_and_stops_the_calls_of_one():
    gate = Gate("rank")
    async with queueing() as served:
        path = f"/v1/runs/{(run_id := await served.start())}"
        assert (await served.http.post(f"{path}/cancel")).json()["status"] == "cancelled"
        async with working(gate.models) as worker:
            await served.http.post(f"{path}/resume")
            await gate.reached.wait()
            with pytest.raises(InputError, match="being driven"):
                await served.service.desk.reopen(run_id, {})
            for name, cause in [(run_id, "being driven"), ("last", "may be anyone's")]:
                with pytest.raises(InputError, match=cause):
                    await served.service.desk.delete(name)
            in_flight = set(worker.models.traffic.calls)
            cancelled = (await served.http.post(f"{path}/cancel")).json()
            await asyncio.wait(in_flight)
            assert [call.cancelled() for call in in_flight] == [True] * 3
            assert (cancelled["status"], cancelled["usage"]["calls"]) == ("cancelled", 3)
            served.service.store.request_cancel(run_id)  # As the loser of a double click does.
            assert worker.store.interruptions([Fence(run_id, worker.store.claim(run_id))]) == (
                set(),
                set(),
            )
            gate.opened.set()
            await served.http.post(f"{path}/resume")
            assert (await served.outcome(run_id))["usage"]["calls"] == 7


async def test_a_persons_words_reach_the_worker():
    models = panel_of("FOR", "AGAINST", "FOR")
    async with queueing() as served, working(models):
        paused = await served.ask(protocol="debate", mode="participatory")
        path = f"/v1/runs/{paused['run_id']}/messages"
        assert (await served.http.post(path, json={"text": "What of rent?"})).status_code == 200
        await served.outcome(paused["run_id"])
    assert paused["status"] == "paused"
    assert "What of rent?" in prompt_of(models[0].requests[-1])


async def test_a_retry_and_a_repeated_key_go_through_the_queue():
    async with queueing(protocol="vote") as served, working(panel_of("FOR", "FOR", "Hm")):
        key = {"Idempotency-Key": "once"}
        posts = [served.http.post("/v1/runs", json=MOTION, headers=key) for _ in range(6)]
        [run_id] = {reply.json()["run_id"] for reply in await asyncio.gather(*posts)}
        assert len((await served.outcome(run_id))["failures"]) == 1
        again = (await served.http.post(f"/v1/runs/{run_id}/retry")).json()
        assert (await served.outcome(again["run_id"]))["usage"]["calls"] == 2
        assert len((await served.http.get("/v1/runs")).json()) == 2


async def test_a_studys_juries_spread_over_workers_that_have_one_place_each():
    here, first, second = (panel_of("yes", delay=1) for _ in range(3))
    async with serving(here) as served:
        alone = await served.outcome(await study(served))
    async with queueing(panel_of("yes")) as served, working(first, 1), working(second, 1):
        spread = await served.outcome(await study(served))
    assert (spread["summary"], spread["usage"]) == (alone["summary"], alone["usage"])
    assert min(calls_of(*first), calls_of(*second)) > 0
    assert calls_of(*first, *second) == calls_of(*here)


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ({"max_calls": 60}, "needs_human"),
        ({"max_calls": 200}, "decided"),
        ({"budget": 0.16}, "needs_human"),
        ({"budget": 2}, "decided"),
    ],
)
async def test_a_spread_study_keeps_to_its_one_budget(limit, status):
    models = panel_of("yes")
    async with queueing(panel_of("yes")) as served, working(models) as worker:
        verdict = await served.outcome(await study(served, juries=8, **limit))
        summaries = worker.models.given["test:chair"]
    used = verdict["usage"]
    assert (verdict["status"], used["calls"]) == (status, calls_of(*models, summaries))
    assert used["calls"] <= limit.get("max_calls", 999) and used["cost"] <= limit.get("budget", 9)
    assert status == "decided" or str(*limit.values()) in verdict["summary"]


async def test_a_study_is_handed_over_cancelled_and_resumed_with_its_juries():
    gate = Gate(seats=1)
    async with queueing(gate.models) as served:
        run_id, desk = await study(served), served.service.desk
        async with working(gate.models):
            await gate.reached.wait()
        assert (await served.http.post(f"/v1/runs/{run_id}/cancel")).status_code == 200
        assert (await desk.verdict(part_id(run_id, 1))).status == "cancelled"
        assert queue.count(desk.store) == 0
        async with working(models := panel_of("yes")):
            await served.http.post(f"/v1/runs/{run_id}/resume")
            verdict = await served.outcome(run_id)
    assert (verdict["status"], len(verdict["study"]["versions"][0]["trials"])) == ("decided", 4)
    assert 0 < calls_of(*models) <= verdict["usage"]["calls"]


@pytest.mark.parametrize(
    "fault",
    [
        "DELETE FROM procrastinate_jobs",
        "DELETE FROM procrastinate_jobs; UPDATE runs SET job = NULL",
        "UPDATE procrastinate_jobs SET status = 'failed'",
        "UPDATE procrastinate_jobs SET status = 'doing', worker_id = NULL",
    ],
)
async def test_a_run_whose_job_was_lost_gets_another(postgres, fault):
    async with queueing() as served:
        run_id = await served.start()
        sql(postgres, fault)
        async with working(panel_of("FOR", "FOR", "FOR")):
            assert (await served.outcome(run_id))["status"] == "decided"


async def test_a_job_dealt_in_a_reply_that_never_arrived_is_dealt_again(postgres):
    async with queueing() as served, working(panel_of("FOR", "FOR", "FOR"), 1) as worker:
        worker.models.traffic.open.clear()  # Its one place stays taken.
        await served.start()
        run_id = await served.start()
        while not sql(postgres, "SELECT 1 FROM procrastinate_jobs WHERE status = 'doing'"):
            await asyncio.sleep(0.02)
        dealt = "(SELECT max(worker_id) FROM procrastinate_jobs)"
        sql(postgres, f"UPDATE procrastinate_jobs SET status = 'doing', worker_id = {dealt}")
        worker.models.traffic.open.set()
        assert (await served.outcome(run_id))["status"] == "decided"


async def test_a_process_frozen_halfway_through_a_write_does_not_hold_up_the_run():
    async with queueing() as served:
        run_id, database = await served.start(), served.service.store.database
        with pytest.raises(Exception, match="can't be used"), database.writing() as frozen:
            frozen.exec_driver_sql("UPDATE runs SET last_seq = last_seq")
            async with working(panel_of("FOR", "FOR", "FOR")):
                assert (await served.outcome(run_id))["status"] == "decided"


async def test_only_the_job_that_the_run_names_may_drive_it():
    async with queueing() as served:
        run_id, store = await served.start(), served.service.store
        [(old,)] = sql(served.service.desk.config.database_url, "SELECT job FROM runs")
        epoch, _ = queue.take(store, run_id, old)
        assert [queue.assign(store, run_id, old, crashed=True) for _ in range(2)] == [True, False]
        assert queue.take(store, run_id, old) is None
        assert queue.take(store, run_id, old + 1) == (epoch + 1, 1)


async def test_crashes_with_progress_between_them_are_not_held_against_a_run(postgres):
    gate = Gate("rank")
    async with queueing() as served:
        run_id, store = await served.start(), served.service.store

        def crash():
            [(job,)] = sql(postgres, "SELECT job FROM runs")
            queue.assign(store, run_id, job, crashed=True)
            return sql(postgres, "SELECT crashes FROM runs")[0][0]

        assert [crash(), crash()] == [1, 2]
        async with working(gate.models):
            await gate.reached.wait()
        assert crash() == 1
        async with working(panel_of("FOR", "FOR", "FOR")):
            assert (await served.outcome(run_id))["status"] == "decided"
        events = await served.service.events(run_id)
    assert (len(of_type(RunResumed, events)), len(of_type(CallFinished, events))) == (1, 7)


async def test_a_worker_without_the_key_fails_the_run_and_names_the_key():
    async with queueing([], models=["openai:gpt-5"]) as served, working([]):
        verdict = await served.ask()
    assert (verdict["status"], "OPENAI_API_KEY" in verdict["stop_detail"]) == ("failed", True)


async def test_a_full_queue_refuses_more():
    async with queueing(limits={"queued": 1}) as served:
        await served.start()
        assert (await served.http.post("/v1/runs", json=MOTION)).status_code == 429


async def test_workers_leave_the_command_lines_runs_alone():
    async with Desk() as desk, working([], dead_after=1):
        run = await desk.start("Go?", {"motion": True, "models": panel_of("FOR")})
        run.release.close()
        await asyncio.sleep(0.7)  # Four sweeps.
        assert await desk.events("last") == run.journal.events


def test_the_command_line_runs_in_process_and_a_worker_needs_a_database(cli, voters, monkeypatch):
    asked = cli("ask", "Go?", "--motion", "--json", *seats(voters, "FOR-1", "FOR-2"))
    assert [run["run_id"] for run in cli("runs", "--json").json] == [asked.json["run_id"]]
    monkeypatch.delenv("MOOT_DATABASE_URL")
    assert cli("runs", "--json").json == []
    monkeypatch.setattr("moot.server.running.run", lambda main, _: asyncio.run(main))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    refused = cli("worker")
    assert (refused.code, "set MOOT_DATABASE_URL" in refused.err) == (2, True)


async def test_a_study_whose_juries_a_worker_could_not_take_says_why_and_can_be_finished():
    async with queueing(models := panel_of("yes")) as served, working(models) as worker:
        seat, refusals = worker.runner.seat, [InputError("Set SOME_KEY.")] * 3

        async def seat_or_refuse(panel, settings):
            if settings.protocol == "jury" and refusals:
                raise refusals.pop()
            return await seat(panel, settings)

        worker.runner.seat = seat_or_refuse
        first = await served.outcome(run_id := await study(served))
        assert (await served.http.post(f"/v1/runs/{run_id}/resume")).status_code == 202
        second = await served.outcome(run_id)
    assert (first["stop_reason"], "Set SOME_KEY." in first["notices"][-1]) == ("lost_seats", True)
    assert second["stop_detail"] == "4 of 4 sittings were completed."


@pytest.mark.parametrize("limit", [{}, {"max_calls": 500}])
@pytest.mark.parametrize("by_flag", [False, True])
async def test_no_jury_outlives_its_cancelled_study(postgres, limit, by_flag):
    gate = Gate(seats=1)
    async with queueing(gate.models) as served:
        run_id = await study(served, **limit)
        async with working(gate.models):
            await gate.reached.wait()
            if by_flag:
                served.service.store.request_cancel(run_id)
                await served.outcome(run_id)
        await served.http.post(f"/v1/runs/{run_id}/cancel")
    assert sql(postgres, "SELECT DISTINCT status FROM runs") == [("cancelled",)]
