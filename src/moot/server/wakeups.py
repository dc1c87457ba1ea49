"""How a reader learns that a run has moved on. What moved, it then reads by sequence."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Protocol

from moot.store.database import StoreError
from moot.store.progress import last_seqs
from moot.store.store import Store

_POLL_SECONDS = 0.25


class Wakeups(Protocol):
    def subscribe(self, run_id: str) -> AbstractContextManager[asyncio.Queue[None]]:
        """A queue that gets an item after the run changes or is deleted, whoever drives it."""

    def wake(self, run_id: str) -> None:
        """This process changed the run. Never waits."""


class PollingWakeups:
    """Finds what other processes did with one query for all the runs that have readers."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._queues: dict[str, set[asyncio.Queue[None]]] = {}
        self._polling: asyncio.Task[None] | None = None

    @contextmanager
    def subscribe(self, run_id: str) -> Iterator[asyncio.Queue[None]]:
        # One wake-up stands for any number, so nothing piles up behind a slow reader.
        queue: asyncio.Queue[None] = asyncio.Queue(maxsize=1)
        self._queues.setdefault(run_id, set()).add(queue)
        self._polling = self._polling or asyncio.create_task(self._poll())
        try:
            yield queue
        finally:
            self._queues[run_id].remove(queue)
            if not self._queues[run_id]:
                del self._queues[run_id]
            if not self._queues:
                self._polling.cancel()
                self._polling = None

    def wake(self, run_id: str) -> None:
        for queue in self._queues.get(run_id, ()):
            if queue.empty():
                queue.put_nowait(None)

    async def _poll(self) -> None:
        before: dict[str, int] = {}
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            followed, now = list(self._queues), {}
            # If the store has failed, every reader is woken and finds that out for itself.
            with suppress(StoreError):
                now = await asyncio.to_thread(last_seqs, self._store, followed)
            for run_id in followed:
                if run_id not in now or now[run_id] != before.get(run_id):
                    self.wake(run_id)
            before = now
