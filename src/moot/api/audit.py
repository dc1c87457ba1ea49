"""The moderator for discussions that Moot does not hold: live, or from a file."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Coroutine, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from warnings import warn

from moot.core.errors import InputError
from moot.core.signals import Signal
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.inputs.transcripts import parse_talks, read_talks, turn_from_message
from moot.inputs.validation import validated
from moot.judges import Judge, OnNotice, open_judge
from moot.moderator import Monitor, Ruling
from moot.moderator.audit import Audit, audit_talk, summarise
from moot.moderator.talk import Talk, Turn, hear, question_for
from moot.protocols import registry

__all__ = [
    "Audit",
    "Moderator",
    "Talk",
    "Turn",
    "audit",
    "audit_async",
    "audit_talks",
    "parse_talks",
    "read_talks",
]

_TALKS_AT_ONCE = 4

Result = TypeVar("Result")


class Moderator:
    """Follows a live discussion, and after each statement says whether it should go on.

    Give `members` if you know them: a panel of three has a smaller majority.
    """

    def __init__(
        self,
        question: str,
        *,
        members: Iterable[str] = (),
        options: Sequence[str] = (),
        judge: Judge | str = "local",
        thresholds: Thresholds | None = None,
        monitors: Sequence[Monitor] | None = None,
        on_notice: OnNotice = warn,
    ) -> None:
        self.transcript = Transcript(question_for(question, options), members)
        self._question = question
        self._thresholds = thresholds or Thresholds()
        self._judge = _opened(judge, self._thresholds, on_notice)
        self._monitors = registry.monitors() if monitors is None else monitors
        self._first_stop: Signal | None = None
        self._one_at_a_time = asyncio.Lock()

    def add(
        self,
        speaker: str,
        text: str,
        *,
        position: str | None = None,
        confidence: float | None = None,
        objection: str | None = None,
    ) -> Ruling:
        """Blocks, also where an event loop is running, as in a notebook."""
        return _wait(
            self.add_async(
                speaker, text, position=position, confidence=confidence, objection=objection
            )
        )

    async def add_async(
        self,
        speaker: str,
        text: str,
        *,
        position: str | None = None,
        confidence: float | None = None,
        objection: str | None = None,
    ) -> Ruling:
        stated = {"position": position, "confidence": confidence, "objection": objection}
        turn = validated(Turn, {"speaker": speaker, "text": text, **stated})
        return await self.add_round_async([turn])

    def add_message(self, message: Mapping[str, Any]) -> Ruling:
        """Add an OpenAI-style or AG2 message. System and tool messages change nothing."""
        turn = turn_from_message(message, "The message", f"Unnamed {len(self.transcript)}")
        return self.add_round([turn]) if turn else Ruling((), None)

    def add_round(self, turns: Sequence[Turn]) -> Ruling:
        """Add statements that were made in parallel, none having seen another."""
        return _wait(self.add_round_async(turns))

    async def add_round_async(self, turns: Sequence[Turn]) -> Ruling:
        if not turns or len({turn.speaker for turn in turns}) < len(turns):
            raise InputError("A round needs at least one turn, and at most one for each speaker.")
        async with self._one_at_a_time:
            ruling = await hear(
                turns, self.transcript, self._judge, self._thresholds, self._monitors
            )
        if ruling.stop and self._first_stop is None:
            self._first_stop = ruling.cause
        return ruling

    def audit(self) -> Audit:
        """The discussion so far, as `moot audit` would report it."""
        talk = Talk(id="live", question=self._question, turns=())
        return summarise(self.transcript, talk, self._judge.name, self._first_stop)


def audit(
    path: str | Path,
    *,
    question: str | None = None,
    judge: Judge | str = "local",
    thresholds: Thresholds | None = None,
) -> list[Audit]:
    """Audit every transcript in a file. `question` serves those that carry none."""
    return _wait(audit_async(path, question=question, judge=judge, thresholds=thresholds))


async def audit_async(
    path: str | Path,
    *,
    question: str | None = None,
    judge: Judge | str = "local",
    thresholds: Thresholds | None = None,
) -> list[Audit]:
    talks = await asyncio.to_thread(read_talks, path, question)
    return [each async for each in audit_talks(talks, judge=judge, thresholds=thresholds)]


async def audit_talks(
    talks: Iterable[Talk],
    *,
    judge: Judge | str = "local",
    thresholds: Thresholds | None = None,
    monitors: Sequence[Monitor] | None = None,
    on_notice: OnNotice | None = None,
) -> AsyncIterator[Audit]:
    """Audit a few talks at a time, and yield each in order. A judge's notice joins its notes."""
    thresholds = thresholds or Thresholds()
    monitors = registry.monitors() if monitors is None else monitors
    notices: list[str] = []

    def notice(text: str) -> None:
        notices.append(text)
        if on_notice:
            on_notice(text)

    opened = _opened(judge, thresholds, notice)
    running: deque[asyncio.Task[Audit]] = deque()

    async def oldest() -> Audit:
        done = await running.popleft()
        return done.model_copy(update={"notes": (*notices, *done.notes)})

    try:
        for talk in talks:
            running.append(asyncio.create_task(audit_talk(talk, opened, thresholds, monitors)))
            if len(running) >= _TALKS_AT_ONCE:
                yield await oldest()
        while running:
            yield await oldest()
    finally:
        for task in running:
            task.cancel()


def _opened(judge: Judge | str, thresholds: Thresholds, on_notice: OnNotice) -> Judge:
    return open_judge(judge, thresholds, on_notice) if isinstance(judge, str) else judge


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """One loop for all blocking calls, since a model judge's connections belong to a loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="moot-moderator", daemon=True).start()
    return loop


def _wait(work: Coroutine[Any, Any, Result]) -> Result:
    future = asyncio.run_coroutine_threadsafe(work, _background_loop())
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C the work must not carry on unseen.
