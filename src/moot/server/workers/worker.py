"""A worker: Procrastinate's loops, a sweeper, and an orderly end."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from procrastinate import App
from procrastinate.exceptions import ConnectorException
from procrastinate.worker import Worker

from moot.api.desk import Desk
from moot.server.logs import log
from moot.server.workers.connector import PatientConnector
from moot.server.workers.jobs import Jobs
from moot.server.workers.sweeping import BEATS, Sweeper
from moot.store import queue
from moot.store.postgres import conninfo_of

# A notification that arrives during a fetch is dropped, so this bounds the wait for a job.
_FETCH_SECONDS = 0.5
# A worker that Procrastinate has pruned can't take jobs when it wakes, so that is left until late.
_PRUNE_SECONDS = 7 * 24 * 3600
SECONDS_TO_HAND_OVER = 10


@dataclass(frozen=True)
class Shift:
    concurrency: int
    dead_after: float
    grace: float


async def work(desk: Desk, shift: Shift, stop: asyncio.Event) -> None:
    """Carry out queued runs until `stop` is set."""
    connector = PatientConnector(conninfo_of(desk.store.database))
    app, jobs = App(connector=connector), Jobs(desk)
    app.task(name=queue.TASK, pass_context=True)(jobs.carry)
    loops = [_loop(app, name, shift) for name in (queue.RUNS, queue.STUDIES)]

    def own_ids() -> list[int]:
        return [loop.worker_id for loop in loops if loop.worker_id is not None]

    async def keep_beating() -> None:
        """Procrastinate's heartbeats end as soon as it is told to stop."""
        with suppress(ConnectorException):
            while True:
                for worker in own_ids():
                    await app.job_manager.update_heartbeat(worker)
                await asyncio.sleep(shift.dead_after / BEATS)

    async with app.open_async():
        sweeper = Sweeper(desk.store, app.job_manager, shift.dead_after, own_ids, jobs.held)
        running = [asyncio.create_task(loop.run()) for loop in loops]
        sweeping = asyncio.create_task(sweeper.keep_sweeping())
        stopping = asyncio.create_task(stop.wait())
        log.info("Working on runs, up to %d at once.", shift.concurrency)
        ended, _ = await asyncio.wait([*running, sweeping, stopping], return_when="FIRST_COMPLETED")
        log.info("Stopping.")
        stop.set()
        sweeping.cancel()
        connector.patient = False
        for loop in loops:
            loop.stop()
        beating = asyncio.create_task(keep_beating())
        await jobs.hand_over(shift.grace)
        await asyncio.wait(running, timeout=SECONDS_TO_HAND_OVER)
        for task in (beating, *running):
            task.cancel()
        await asyncio.gather(beating, sweeping, *running, return_exceptions=True)
    for task in ended:
        task.result()


def _loop(app: App, name: str, shift: Shift) -> Worker:
    return Worker(
        app,
        queues=[name],
        concurrency=shift.concurrency,
        fetch_job_polling_interval=_FETCH_SECONDS,
        update_heartbeat_interval=shift.dead_after / BEATS,
        stalled_worker_timeout=_PRUNE_SECONDS,
        delete_jobs="always",
        install_signal_handlers=False,
    )
