"""The moderator for a live discussion that Moot does not hold."""

import asyncio
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from warnings import warn

from moot.api.blocking import run_blocking
from moot.core.errors import InputError
from moot.core.signals import Signal
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.inputs.transcripts import turn_from_message
from moot.inputs.validation import validated
from moot.judges import Judge, OnNotice, open_judge
from moot.moderator import Monitor, Ruling
from moot.moderator.audit import Audit, summarise
from moot.moderator.talk import Talk, Turn, hear, question_for
from moot.protocols import registry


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
        self._judge = open_judge(judge, self._thresholds, on_notice)
        self._monitors = registry.monitors() if monitors is None else monitors
        self._first_stop: Signal | None = None
        self._one_thread, self._one_task = threading.Lock(), asyncio.Lock()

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
        stated = {"position": position, "confidence": confidence, "objection": objection}
        return self.add_round([{"speaker": speaker, "text": text, **stated}])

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
        return await self.add_round_async([{"speaker": speaker, "text": text, **stated}])

    def add_message(self, message: Mapping[str, Any]) -> Ruling:
        """Add an OpenAI-style or AG2 message. System and tool messages change nothing."""
        turn = turn_from_message(message, "The message", f"Unnamed {len(self.transcript)}")
        return self.add_round([dict(turn)]) if turn else Ruling((), None)

    def add_round(self, statements: Iterable[Mapping[str, Any]]) -> Ruling:
        """Add statements that were made in parallel. Each holds the arguments of `add`."""
        with self._one_thread:
            return run_blocking(self.add_round_async(statements))

    async def add_round_async(self, statements: Iterable[Mapping[str, Any]]) -> Ruling:
        turns = [validated(Turn, statement) for statement in statements]
        if not turns or len({turn.speaker for turn in turns}) < len(turns):
            raise InputError("A round needs at least one turn, and at most one for each speaker.")
        async with self._one_task:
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
