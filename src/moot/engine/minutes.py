"""A protocol's side of the journal: running the protocol again adds nothing twice."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar, cast

from pydantic import JsonValue

from moot.core.events import CallFinished, Event, Notice, Remembered, StageStarted
from moot.core.history import Lifecycle, of_type
from moot.store.journal import Journal

J = TypeVar("J", bound=JsonValue)


class Minutes:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.events: list[Event] = []
        """What the protocol has emitted so far, whether new or replayed."""
        self._replayed = Counter(
            _content(event)
            for event in journal.events
            if not isinstance(event, Lifecycle | CallFinished)
        )
        self._remembered = {e.name: e.value for e in of_type(Remembered, journal.events)}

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

    async def remember(self, name: str, work_out: Callable[[], Awaitable[J]]) -> J:
        if name not in self._remembered:
            self._remembered[name] = await work_out()
            self.journal.append(Remembered(name=name, value=self._remembered[name]))
        return cast(J, self._remembered[name])


def _content(event: Event) -> str:
    return event.model_dump_json(exclude={"run_id", "seq", "at"})
