"""How stored runs get carried out, apart from the connection that asked for them."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from moot.api.desk import Desk
from moot.core.errors import MootError
from moot.engine.custody import POLL_SECONDS
from moot.engine.runner import Run
from moot.server.following import Live
from moot.server.limits import Busy, Limits
from moot.server.logs import log_fault
from moot.store.progress import hand_over, unattended


class Carrier(Protocol):
    async def left_behind(self) -> list[str]:
        """The runs that this server should resume as it starts."""

    def room(self) -> AbstractAsyncContextManager[None]:
        """Keep a place for a run while it is being stored, or raise Busy."""

    async def carry(self, run: Run) -> None:
        """Take over a stored run, and see that it is driven to its end or to a pause."""

    def live(self, run_id: str) -> Live | None:
        """The run, if this process is the one that holds it."""

    async def aclose(self) -> None:
        """Leave every unfinished run so that another process will resume it."""


@dataclass
class _Job:
    run: Run
    live: Live
    task: asyncio.Task[None]


class InProcessCarrier:
    """Drives runs as tasks of this process, so many at a time, in the order that they came."""

    def __init__(self, desk: Desk, limits: Limits) -> None:
        desk.runner.patience = math.inf  # An accepted run waits out a full disk.
        self._desk = desk
        self._wakeups = desk.runner.wakeups
        self._most = limits.running + limits.waiting
        self._turns = asyncio.Semaphore(limits.running)
        self._arriving = 0
        self._jobs: dict[str, _Job] = {}
        self._waiting: set[str] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def left_behind(self) -> list[str]:
        store = self._desk.store
        # In a shared database they are other people's.
        return [] if store.database.shared else await asyncio.to_thread(unattended, store)

    @asynccontextmanager
    async def room(self) -> AsyncIterator[None]:
        if len(self._jobs) + self._arriving >= self._most:
            raise Busy(f"The server is full, with {self._most} runs under way. Try again shortly.")
        self._arriving += 1
        try:
            yield
        finally:
            self._arriving -= 1

    async def carry(self, run: Run) -> None:
        run_id = run.journal.run_id
        live = Live(run.journal, partial(self._wakeups.wake, run_id))
        # Readers first: one who wants text must say so before the calls begin.
        self._wakeups.wake(run_id)
        job = self._jobs[run_id] = _Job(run, live, asyncio.create_task(self._drive(run)))
        job.task.add_done_callback(lambda _: self._let_go(run_id, job))

    def live(self, run_id: str) -> Live | None:
        return self._jobs[run_id].live if run_id in self._jobs else None

    async def aclose(self) -> None:
        jobs = dict(self._jobs)
        try:
            if jobs:
                seqs = {run_id: job.live.saved for run_id, job in jobs.items()}
                await asyncio.to_thread(hand_over, self._desk.store, seqs)
        finally:
            tasks = [job.task for job in jobs.values()] + ([self._watcher] if self._watcher else [])
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _drive(self, run: Run) -> None:
        run_id = run.journal.run_id
        self._waiting.add(run_id)
        if self._turns.locked() and (not self._watcher or self._watcher.done()):
            self._watcher = asyncio.create_task(self._cancel_waiting())
        async with self._turns:
            self._waiting.remove(run_id)
            try:
                await self._desk.runner.drive(run)
            except Exception as error:
                log_fault(run_id, error)

    def _let_go(self, run_id: str, job: _Job) -> None:
        job.run.release.close()
        job.run.journal.listener = None  # Breaks a cycle, so that its memory is freed at once.
        if self._jobs.get(run_id) is job:
            self._waiting.discard(run_id)
            del self._jobs[run_id]
        self._wakeups.wake(run_id)

    async def _cancel_waiting(self) -> None:
        """The runner hears of cancellations only for the runs that it has begun."""
        while self._waiting:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(MootError):
                held = [self._jobs[run_id].run.journal.fence for run_id in self._waiting]
                asked, _ = await asyncio.to_thread(self._desk.store.interruptions, held)
                jobs = {run: self._jobs[run] for run, _ in asked if run in self._waiting}
                for job in jobs.values():
                    job.task.cancel()
                for run_id, job in jobs.items():
                    await asyncio.wait([job.task])
                    await self._desk.runner.custody.cancel(run_id)
