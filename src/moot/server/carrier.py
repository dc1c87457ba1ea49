"""How stored runs get carried out, apart from the connection that asked for them."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from moot.api.client import Moot
from moot.core.errors import MootError
from moot.engine.runner import Run
from moot.server.following import Live
from moot.server.limits import Busy, Limits
from moot.server.wakeups import Wakeups
from moot.store.progress import hand_over

log = logging.getLogger("moot.server")
_CANCEL_POLL_SECONDS = 0.25


class Carrier(Protocol):
    def room(self) -> AbstractContextManager[None]:
        """Keep a place for a run while it is being stored, or raise Busy."""

    def carry(self, run: Run) -> None:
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

    def __init__(self, moot: Moot, limits: Limits, wakeups: Wakeups) -> None:
        self._moot = moot
        self._wakeups = wakeups
        self._most = limits.running + limits.waiting
        self._turns = asyncio.Semaphore(limits.running)
        self._arriving = 0
        self._jobs: dict[str, _Job] = {}
        self._waiting: set[str] = set()
        self._watcher: asyncio.Task[None] | None = None

    @contextmanager
    def room(self) -> Iterator[None]:
        if len(self._jobs) + self._arriving >= self._most:
            raise Busy(f"The server is full, with {self._most} runs under way. Try again shortly.")
        self._arriving += 1
        try:
            yield
        finally:
            self._arriving -= 1

    def carry(self, run: Run) -> None:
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
                await asyncio.to_thread(hand_over, self._moot.store, seqs)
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
                await self._moot.runner.drive(run)
            except MootError as error:
                log.error("Run %s stopped: %s", run_id, error)
            except Exception:
                log.exception("Run %s crashed.", run_id)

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
            await asyncio.sleep(_CANCEL_POLL_SECONDS)
            with suppress(MootError):
                store = self._moot.store
                asked = await asyncio.to_thread(store.cancel_requests, list(self._waiting))
                jobs = {run_id: self._jobs[run_id] for run_id in self._waiting.intersection(asked)}
                for job in jobs.values():
                    job.task.cancel()
                for run_id, job in jobs.items():
                    await asyncio.wait([job.task])
                    await self._moot.runner.cancel(run_id)
