import asyncio
from contextlib import suppress

from moot import Moot
from moot.server.requests import RunRequest
from tests.panelists import chair, panel_of
from tests.server.serving import MOTION, Gate, service_of


async def interrupt(moot, run, gate):
    """As Ctrl-C does."""
    driving = asyncio.create_task(moot._desk.runner.drive(run))
    await gate.reached.wait()
    driving.cancel()
    with suppress(asyncio.CancelledError):
        await driving


async def status_after_restart(run_id, **flags):
    async with service_of(**flags) as service:
        return (await service.outcome(run_id)).status


async def test_running_and_waiting_runs_resume_without_repeating_a_call():
    gate = Gate("rank")
    async with service_of(gate.models, {"running": 1}) as service:
        ids = [(await service.start(RunRequest(**MOTION))).run_id for _ in range(2)]
        await gate.reached.wait()
    again = Gate()
    again.opened.set()
    async with service_of(again.models) as service:
        assert [(await service.outcome(run_id)).status for run_id in ids] == ["decided"] * 2
    assert again.calls == 3 + 6


async def test_a_run_whose_process_died_resumes_under_the_operators_cap():
    async with Moot() as moot:
        run = await moot._desk.start(
            "Go?", {"motion": True, "models": panel_of("FOR", "FOR", "FOR")}
        )
        run.release.close()
    async with service_of(max_calls=4) as service:
        verdict = await service.outcome(run.journal.run_id)
    assert (verdict.stop_reason, verdict.usage.calls) == ("budget", 4)


async def test_a_run_that_a_person_interrupted_stays_paused_even_if_a_server_began_it():
    gate = Gate()
    async with service_of(gate.models) as service:
        served = (await service.start(RunRequest(**MOTION))).run_id
        await gate.reached.wait()
    gate.reached.clear()
    async with Moot(models=[*gate.models, chair()]) as moot:
        await interrupt(moot, await moot._desk.reopen(served, {}), gate)
        gate.reached.clear()
        own = await moot._desk.start("Go?", {"models": gate.models})
        await interrupt(moot, own, gate)
    for run_id in (served, own.journal.run_id):
        assert await status_after_restart(run_id) == "paused"


async def test_runs_that_wait_for_a_person_or_have_a_driver_are_left_alone():
    async with Moot() as moot:
        models = panel_of("FOR", "AGAINST", "FOR")
        paused = await moot.ask(
            "Go?", motion=True, models=models, protocol="debate", mode="supervised", judge="rules"
        )
        held = await moot._desk.start("Go?", {"motion": True, "models": models})
        before = await moot.events(paused.run_id)
        async with service_of() as service:
            assert await service.events(paused.run_id) == before
            assert await service.events(held.journal.run_id) == held.journal.events
        assert (await moot._desk.runner.drive(held)).finished


async def test_a_run_that_cannot_resume_is_named_and_the_server_starts(caplog):
    async with Moot() as moot:
        run = await moot._desk.start("Go?", {"models": panel_of(None, None, None, None)})
        run.release.close()
    async with service_of() as service:
        assert (await service.verdict(run.journal.run_id)).status == "running"
    [warning] = [record for record in caplog.records if "can't be resumed" in record.message]
    assert warning.run_id == run.journal.run_id
