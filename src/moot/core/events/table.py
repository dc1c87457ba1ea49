"""Personas round a table, a jury's ballots, and the parts of a study."""

from typing import Literal

from moot.core.base import Text
from moot.core.events.base import BaseEvent
from moot.core.juries import Poll
from moot.core.room import Addition, Calling, TurnKind
from moot.core.verdict import Status, StopReason, Usage


class QuestionTakenUp(BaseEvent):
    """The table moves on to a further question. They count from 1."""

    type: Literal["question_taken_up"] = "question_taken_up"
    number: int
    text: Text


class TurnTaken(BaseEvent):
    """How the statement at `turn` came about."""

    type: Literal["turn_taken"] = "turn_taken"
    member: Text
    turn: int
    kind: TurnKind
    called: Calling
    adds: Addition | None
    """None when it adds nothing, or the judge could not tell."""
    repeats: bool
    """It was offered as a full argument, and added nothing."""
    shortened: bool


class JuryPolled(BaseEvent):
    type: Literal["jury_polled"] = "jury_polled"
    poll: Poll


class PartReported(BaseEvent):
    """Where a part of this run stands. A later report on the same part replaces this one."""

    type: Literal["part_reported"] = "part_reported"
    part: str
    number: int
    parts: int
    status: Status
    stop_reason: StopReason | None
    answer: Text | int | float | None
    usage: Usage
