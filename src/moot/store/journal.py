"""Appends a run's events from async code, many runs to a commit."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from moot.core.events import BaseEvent, Event, Passing
from moot.core.history import Lifecycle, verdict_of
from moot.store.database import StoreError
from moot.store.store import Append, Store

Listener = Callable[[Event | Passing], None]
E = TypeVar("E", bound=BaseEvent)


class Journal:
    """One run's events. A listener hears of an event only once it is on disk."""

    def __init__(
        self, writer: "Writer", run_id: str, epoch: int = 0, events: Sequence[Event] = ()
    ) -> None:
        self.run_id = run_id
        self.epoch = epoch
        self.events = list(events)
        self.listener: Listener | None = None
        self.watched = False
        """Whether the listener wants text as it arrives, which is worth streaming for."""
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

    def unsaved(self) -> Append:
        events = self.events[self._saved :]
        changes_status = any(isinstance(event, Lifecycle) for event in events)
        verdict = verdict_of(self.events) if changes_status else None
        return Append(self.run_id, self.epoch, events, verdict)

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
        self._store = store
        self._waiting: dict[str, Journal] = {}
        self._task: asyncio.Task[None] | None = None

    def schedule(self, journal: Journal) -> None:
        self._waiting[journal.run_id] = journal
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            batch = [(journal, journal.unsaved()) for journal in self._waiting.values()]
            self._waiting = {}
            errors: dict[str, Exception]
            try:
                refused = await asyncio.to_thread(self._store.append, [a for _, a in batch])
                errors = {
                    run: StoreError(f"Run {run} was deleted or taken over by another process.")
                    for run in refused
                }
            except Exception as error:
                errors = {journal.run_id: error for journal, _ in batch}
            for journal, append in batch:
                journal.settle(append, errors.get(journal.run_id))
