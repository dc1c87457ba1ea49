"""A server's side of the queue: it stores runs, and leaves the driving to the workers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from moot.api.desk import Desk
from moot.engine.runner import Run
from moot.server.limits import Busy, Limits
from moot.store import queue
from moot.store.database import Unavailable


class QueueCarrier:
    def __init__(self, desk: Desk, limits: Limits) -> None:
        desk.runner.for_workers = True
        self._store = desk.store
        self._most = limits.queued

    async def left_behind(self) -> list[str]:
        return []

    @asynccontextmanager
    async def room(self) -> AsyncIterator[None]:
        if await asyncio.to_thread(queue.count, self._store) >= self._most:
            raise Busy(f"The queue is full, with {self._most} runs under way. Try again shortly.")
        yield

    async def carry(self, run: Run) -> None:
        # The run is already marked as owed, so a sweep will find it if this fails.
        with run.release, suppress(Unavailable):
            await asyncio.to_thread(queue.assign, self._store, run.journal.run_id)

    def live(self, run_id: str) -> None:
        return None

    async def aclose(self) -> None:
        """The runs go on without it."""
