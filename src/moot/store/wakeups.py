"""How a reader learns that a run has moved on. What moved, it then reads by sequence."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from moot.store.database import StoreError
from moot.store.progress import last_seqs
from moot.store.store import Store

_POLL_SECONDS = 0.25
_QUIET_SECONDS = 10


class Wakeups:
    """One watcher serves all readers: a LISTEN on PostgreSQL, and one polling query on SQLite."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._queues: dict[str, set[asyncio.Queue[None]]] = {}
        self._watcher: asyncio.Task[None] | None = None

    @contextmanager
    def subscribe(self, run_id: str) -> Iterator[asyncio.Queue[None]]:
        """A queue that gets an item after the run changes or is deleted, whoever drives it."""
        # One wake-up stands for any number, so nothing piles up behind a slow reader.
        queue: asyncio.Queue[None] = asyncio.Queue(maxsize=1)
        self._queues.setdefault(run_id, set()).add(queue)
        if not self._watcher or self._watcher.done():
            watch = self._listen if self._store.database.shared else self._poll
            self._watcher = asyncio.create_task(watch())
        try:
            yield queue
        finally:
            self._queues[run_id].remove(queue)
            if not self._queues[run_id]:
                del self._queues[run_id]

    def wake(self, run_id: str) -> None:
        """Never waits."""
        for queue in self._queues.get(run_id, ()):
            if queue.empty():
                queue.put_nowait(None)

    async def aclose(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])

    async def _poll(self) -> None:
        before: dict[str, int] = {}
        while self._queues:
            await asyncio.sleep(_POLL_SECONDS)
            followed, now = list(self._queues), {}
            # If the store has failed, every reader is woken and finds that out for itself.
            with suppress(StoreError):
                now = await asyncio.to_thread(last_seqs, self._store, followed)
            for run_id in followed:
                if run_id not in now or now[run_id] != before.get(run_id):
                    self.wake(run_id)
            before = now

    async def _listen(self) -> None:
        import psycopg

        from moot.store.postgres import CHANNEL, conninfo_of

        conninfo = conninfo_of(self._store.database)
        while self._queues:
            with suppress(psycopg.Error):
                async with await psycopg.AsyncConnection.connect(conninfo, autocommit=True) as link:
                    await link.execute(f"LISTEN {CHANNEL}".encode())
                    for run_id in self._queues:  # What happened while nobody listened is lost.
                        self.wake(run_id)
                    while self._queues:
                        async for news in link.notifies(timeout=_QUIET_SECONDS):
                            self.wake(news.payload)
                continue
            await asyncio.sleep(_POLL_SECONDS)
