"""A protocol's side of the journal: running the protocol again adds nothing twice."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar, cast

from pydantic import JsonValue

from moot.core.events import (
    CallFinished,
    CallKey,
    Event,
    MemberFailed,
    Notice,
    PersonSpoke,
    Remembered,
    RunPaused,
    StageStarted,
)
from moot.core.history import Lifecycle, of_type
from moot.store.journal import Journal

J = TypeVar("J", bound=JsonValue)


class Paused(Exception):
    """The run is waiting for a person."""


class Minutes:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.events: list[Event] = []
        """What the protocol has emitted so far, whether new or replayed."""
        self._replayed = Counter(
            _content(event)
            for event in journal.events
            if not isinstance(event, Lifecycle | CallFinished | PersonSpoke)
        )
        self._remembered = {e.name: e.value for e in of_type(Remembered, journal.events)}
        self._past_pauses = _past_pauses(journal.events)

    def emit(self, event: Event) -> None:
        self.events.append(event)
        if self._replayed and self._replayed[content := _content(event)]:
            self._replayed[content] -= 1
            return
        if isinstance(event, StageStarted):
            # New ground. What is left was the ending of a run that has since been given more room.
            self._replayed.clear()
        self.journal.append(event)

    def notify(self, text: str) -> None:
        if all(notice.text != text for notice in of_type(Notice, self.journal.events)):
            self.journal.append(Notice(text=text))

    def abstained(self, key: CallKey) -> bool:
        failures = (event.failure for event in of_type(MemberFailed, self.journal.events))
        return (key.stage, key.round, key.member) in (
            (f.stage, f.round, f.member) for f in failures
        )

    def pause(self, text: str) -> list[PersonSpoke]:
        if not self._past_pauses:
            raise Paused(text)
        return self._past_pauses.pop(0)

    async def remember(self, name: str, work_out: Callable[[], Awaitable[J]]) -> J:
        if name not in self._remembered:
            self._remembered[name] = await work_out()
            self.journal.append(Remembered(name=name, value=self._remembered[name]))
        return cast(J, self._remembered[name])


def _content(event: Event) -> str:
    return event.model_dump_json(exclude={"run_id", "seq", "at"})


def _past_pauses(events: list[Event]) -> list[list[PersonSpoke]]:
    """What the person said in each pause so far."""
    pauses: list[list[PersonSpoke]] = []
    for event in events:
        if isinstance(event, RunPaused) and event.reason == "person":
            pauses.append([])
        elif isinstance(event, PersonSpoke):
            pauses[-1].append(event)
    return pauses
