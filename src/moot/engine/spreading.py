"""Sends a study's juries to the workers, and waits for them."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack, suppress

from moot.core.events import Notice, RunResumed, RunStarted
from moot.engine.custody import Custody
from moot.engine.seats import Seat, notices
from moot.store.database import Unavailable
from moot.store.journal import Journal
from moot.store.store import Store
from moot.store.wakeups import Wakeups

_LOOK_AGAIN_SECONDS = 5


class Spread:
    def __init__(
        self,
        store: Store,
        custody: Custody,
        wakeups: Wakeups,
        whole: Journal,
        seats: Mapping[str, Seat],
    ) -> None:
        # Only here, so that a run on SQLite never loads Procrastinate.
        from moot.store import queue

        self._queue = queue
        self._store = store
        self._custody = custody
        self._wakeups = wakeups
        self._whole = whole
        self._seats = seats

    async def send(self, run_id: str, start: RunStarted, begun: bool) -> None:
        """Start or resume a part, with the caps in its settings, and wait until it has ended."""
        with ExitStack() as held:
            hold = self._custody.take_over if begun else self._custody.create
            journal = await hold(run_id, held, queued=True, whole=self._whole)
            journal.patience = self._whole.patience
            journal.append(RunResumed(settings=start.settings) if begun else start)
            for text in () if begun else notices(self._seats, start.settings):
                journal.append(Notice(text=text))
            await journal.flush()
        with suppress(Unavailable):  # Then a sweep will find it.
            await asyncio.to_thread(self._queue.assign, self._store, run_id)
        await self.wait(run_id)

    async def wait(self, run_id: str) -> None:
        with self._wakeups.subscribe(run_id) as woken:
            while True:
                with suppress(Unavailable):
                    if not await asyncio.to_thread(self._queue.is_queued, self._store, run_id):
                        return
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_AGAIN_SECONDS):
                        await woken.get()
