"""Appends a run's events from async code, many runs to a commit."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from moot.core.events import BaseEvent, Event, Passing
from moot.core.history import Lifecycle, verdict_of
from moot.store.appending import Append, Fence, TakenOver
from moot.store.database import Unavailable
from moot.store.receipts import Receipt
from moot.store.store import Store

log = logging.getLogger("moot.store")
Listener = Callable[[Event | Passing], None]
E = TypeVar("E", bound=BaseEvent)

BRIEF_PATIENCE = 1.0
_RETRY_SECONDS = 0.2
_GATHER_SECONDS = 0.02
"""The wait between commits while several runs are writing. Fewer and larger ones cost less."""


class Journal:
    """One run's events. A listener hears of an event only once it is on disk."""

    def __init__(
        self,
        writer: "Writer",
        run_id: str,
        epoch: int = 0,
        events: Sequence[Event] = (),
        *,
        queued: bool = False,
        whole: Fence | None = None,
    ) -> None:
        """`queued` and `whole` go into each Append."""
        self.run_id = run_id
        self.fence = Fence(run_id, epoch)
        self.events = list(events)
        self.queued = queued
        self.listener: Listener | None = None
        self.watched = False
        """Whether the listener wants text as it arrives, which is worth streaming for."""
        self.patience = BRIEF_PATIENCE
        """Seconds for which a write is tried again while the store is unavailable."""
        self.receipt: Receipt | None = None
        self._whole = whole
        self._writer = writer
        self._saved = len(events)
        self._error: Exception | None = None
        self._settled = asyncio.Event()

    def append(self, event: Event) -> None:
        self.events.append(self._stamp(event, len(self.events) + 1))
        self._writer.schedule(self)

    def stream(self, event: Passing) -> None:
        if self.listener:
            self.listener(self._stamp(event, self._saved))

    async def flush(self) -> None:
        """Wait until everything appended so far is on disk."""
        wanted = len(self.events)
        while self._saved < wanted:
            if self._error:
                raise self._error
            self._settled.clear()
            await self._settled.wait()

    def unsaved(self) -> Append | None:
        """None after an error: whoever was told of it must not find more written later."""
        events = self.events[self._saved :]
        if self._error or not events:
            return None
        changes_status = any(isinstance(event, Lifecycle) for event in events)
        verdict = verdict_of(self.events) if changes_status else None
        return Append(*self.fence, events, verdict, self.queued, self._whole, self.receipt)

    def settle(self, append: Append, error: Exception | None) -> None:
        self._error = error
        if not error:
            self._saved += len(append.events)
            if self.listener:
                # Called from the loop, so that a listener that raises can't stop the writer.
                for event in append.events:
                    asyncio.get_running_loop().call_soon(self.listener, event)
        self._settled.set()

    def _stamp(self, event: E, seq: int) -> E:
        update = {"run_id": self.run_id, "seq": seq, "at": datetime.now(UTC)}
        return event.model_copy(update=update)


class Writer:
    """Commits whatever has gathered while the last commit was being written."""

    def __init__(self, store: Store) -> None:
        self.observer: Callable[[Sequence[Event]], None] | None = None
        """Hears every event that this process has stored, of whichever run."""
        self._store = store
        self._waiting: dict[Journal, None] = {}
        self._failing: dict[Journal, tuple[Append, float]] = {}
        self._task: asyncio.Task[None] | None = None

    def schedule(self, journal: Journal) -> None:
        self._waiting[journal] = None
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while batch := self._gather():
            try:
                accepted = await asyncio.to_thread(self._store.append, list(batch.values()))
            except Exception as error:
                self._fail(batch, error)
                await asyncio.sleep(_RETRY_SECONDS if self._failing else 0)
                continue
            self._failing = {}
            for (journal, append), stored in zip(batch.items(), accepted, strict=True):
                journal.settle(append, None if stored else TakenOver(journal.run_id))
                if stored and self.observer:
                    asyncio.get_running_loop().call_soon(self.observer, append.events)
            if len(batch) > 1 or self._waiting.keys() - batch.keys():
                await asyncio.sleep(_GATHER_SECONDS)

    def _gather(self) -> dict[Journal, Append]:
        """A write that failed is tried again just as it was, and what came after it waits."""
        batch = {journal: append for journal, (append, _) in self._failing.items()}
        waiting, self._waiting = self._waiting, {j: None for j in self._waiting if j in batch}
        return batch | {j: new for j in waiting if j not in batch and (new := j.unsaved())}

    def _fail(self, batch: dict[Journal, Append], error: Exception) -> None:
        now, before, self._failing = time.monotonic(), self._failing, {}
        for journal, append in batch.items():
            since = before[journal][1] if journal in before else now
            if isinstance(error, Unavailable) and now - since < journal.patience:
                self._failing[journal] = (replace(append, again=True), since)
            else:
                journal.settle(append, error)
        if self._failing and not before:
            log.warning("%s Trying again.", error)
