"""Finds runs that no worker is driving, and gives each a new job. Every worker does this."""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from moot.server.logs import log
from moot.store import queue
from moot.store.database import StoreError
from moot.store.store import Store

BEATS = 6
"""Heartbeats, and sweeps, in the time after which a worker is taken for dead."""


class Sweeper:
    def __init__(
        self,
        store: Store,
        manager: JobManager,
        dead_after: float,
        own_ids: Callable[[], Collection[int]],
        held_jobs: Collection[int],
    ) -> None:
        self._store = store
        self._manager = manager
        self._dead_after = dead_after
        self._own_ids = own_ids
        self._held_jobs = held_jobs
        self._doubtful: set[tuple[str, int | None]] = set()

    async def keep_sweeping(self) -> None:
        beat = self._dead_after / BEATS
        steady_since = last = time.monotonic()
        while True:
            await asyncio.sleep(beat)
            with suppress(StoreError):
                await asyncio.to_thread(queue.free_frozen, self._store, self._dead_after / 2)
                stalled = await self._stalled()
                # After an outage every heartbeat is old. The others get time to send a new one.
                before, last = last, time.monotonic()
                if last - before > 2 * beat:
                    steady_since = last
                if last - steady_since >= 1.5 * beat:
                    for job in stalled:
                        await self._replace(_run_of(job), job.id, crashed=True)
                await self._mend()
                last = time.monotonic()

    async def _stalled(self) -> list[Job]:
        stalled = await self._manager.get_stalled_jobs(
            task_name=queue.TASK, seconds_since_heartbeat=self._dead_after
        )
        return list(stalled)

    async def _mend(self) -> None:
        """Runs with no live job, and jobs that were dealt to this worker in a reply it lost."""
        found = await asyncio.to_thread(queue.orphans, self._store)
        for worker in self._own_ids():
            dealt = await self._manager.list_jobs_async(worker_id=worker, status="doing")
            found |= {(_run_of(job), job.id) for job in dealt if job.id not in self._held_jobs}
        # Either is normal for a moment, so it has to be seen twice.
        certain, self._doubtful = found & self._doubtful, found
        for run_id, job in certain:
            await self._replace(run_id, job, crashed=False)

    async def _replace(self, run_id: str, job: int | None, *, crashed: bool) -> None:
        # A new job, not a retry of the old one, which a worker that wakes could still finish.
        if await asyncio.to_thread(queue.assign, self._store, run_id, job, crashed):
            cause = "Its worker fell silent." if crashed else "It had lost its job."
            log.warning("%s Queued again.", cause, extra={"run_id": run_id})
        if job is not None:
            await self._manager.finish_job_by_id_async(job, Status.FAILED, delete_job=True)


def _run_of(job: Job) -> str:
    return str(job.task_kwargs["run_id"])
