"""Reading a run as it goes. Each reader keeps its own place, so the run never waits for one."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field

from tenacity import retry, retry_if_exception_type, wait_fixed

from moot.core.events import (
    CallFinished,
    CallKey,
    DownloadProgress,
    Event,
    Passing,
    RunFinished,
    RunPaused,
    TextDelta,
)
from moot.store.database import Unavailable
from moot.store.journal import Journal
from moot.store.progress import tail
from moot.store.store import Store
from moot.store.wakeups import Wakeups


@dataclass(eq=False)
class Reader:
    after: int
    shown: dict[CallKey, int] = field(default_factory=dict)
    """How many characters it has had of each reply that is still arriving."""
    download: DownloadProgress | None = None


class Live:
    """A run that this process holds: its stored events, and the replies that are arriving."""

    def __init__(self, journal: Journal, on_change: Callable[[], None]) -> None:
        self.saved = len(journal.events)
        self._journal = journal
        self._on_change = on_change
        self._always_watched = journal.watched
        self._watchers: set[Reader] = set()
        self._speaking: dict[CallKey, TextDelta] = {}
        self._download: DownloadProgress | None = None
        journal.listener = self._hear

    def tail(self, after: int) -> tuple[list[Event], str]:
        last = self._journal.events[self.saved - 1]
        status = "paused" if isinstance(last, RunPaused) else "running"
        events = self._journal.events[after : self.saved]
        return events, last.verdict.status if isinstance(last, RunFinished) else status

    def passing(self, reader: Reader) -> list[Passing]:
        """What the reader has not had. A late or slow one gets a reply's text in one piece."""
        self._watchers.add(reader)
        self._journal.watched = True
        fresh: list[Passing] = []
        if self._download and self._download is not reader.download:
            fresh.append(self._download)
        for key, said in self._speaking.items():
            if text := said.text[reader.shown.get(key, 0) :]:
                fresh.append(said.model_copy(update={"text": text}))
        reader.download = self._download
        reader.shown = {key: len(said.text) for key, said in self._speaking.items()}
        return fresh

    def leave(self, reader: Reader) -> None:
        self._watchers.discard(reader)
        self._journal.watched = self._always_watched or bool(self._watchers)

    def _hear(self, event: Event | Passing) -> None:
        if isinstance(event, DownloadProgress):
            self._download = event
        elif isinstance(event, TextDelta):
            earlier = self._speaking.get(event.key)
            text = earlier.text + event.text if earlier else event.text
            self._speaking[event.key] = event.model_copy(update={"text": text})
            self._download = None
        elif event.run_id == self._journal.run_id:
            self.saved = event.seq
            if isinstance(event, CallFinished):
                self._speaking.pop(event.key, None)
        self._on_change()


async def follow(
    store: Store,
    wakeups: Wakeups,
    find_live: Callable[[str], Live | None],
    run_id: str,
    after: int,
    *,
    text: bool,
    through_pauses: bool,
) -> AsyncGenerator[Event | Passing, None]:
    reader, live = Reader(after), None
    going = ("running", "paused") if through_pauses else ("running",)
    with wakeups.subscribe(run_id) as woken:
        try:
            while True:
                # A run that this process has let go of may still have last words in memory.
                if not (live and live.saved > reader.after):
                    live = find_live(run_id)
                if live:
                    events, status = live.tail(reader.after)
                    passing = live.passing(reader) if text else []
                else:
                    events, status = await _read_on(store, run_id, reader.after)
                    passing = []
                reader.after = events[-1].seq if events else reader.after
                for event in events:
                    yield event
                for news in passing:
                    yield news
                if status not in going:
                    return
                await woken.get()
        finally:
            if live:
                live.leave(reader)


@retry(retry=retry_if_exception_type(Unavailable), wait=wait_fixed(0.5))
async def _read_on(store: Store, run_id: str, after: int) -> tuple[list[Event], str]:
    """A reader's stream outlasts a restart of the database."""
    return await asyncio.to_thread(tail, store, run_id, after)
