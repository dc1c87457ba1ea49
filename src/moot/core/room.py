"""What a talk among personas found. Every item cites turns, and code has checked them."""

from typing import Literal

from pydantic import Field

from moot.core.base import Record, Text
from moot.core.personas import Group
from moot.core.signals import Dissent

TurnKind = Literal["argument", "agreement", "disagreement", "question", "pass"]
Calling = Literal["foreperson", "dissent", "asked", "unheard", "drawn"]
"""Why a speaker got the turn."""
Addition = Literal["point", "challenge", "experience"]
Topic = Literal[
    "agreement", "fractures", "landed", "confused", "backfired", "open_questions", "edits"
]
Ending = Literal["completed", "consensus", "stagnation", "meta_debate", "limit", "budget"]


class Finding(Record):
    text: Text
    turns: tuple[int, ...] = Field(min_length=1)
    by: Literal["code", "chair"] = "code"


class Influence(Finding):
    """Another's point that a persona gave way to. `turns` holds that point's, then their own."""

    member: Text
    changed_position: bool


class PersonaSummary(Record):
    member: Text
    first_position: Text | None
    last_position: Text | None
    turns: tuple[int, ...]
    """Everything that they said. The positions are those of the first and the last."""
    points: tuple[Finding, ...]
    concerns: tuple[Finding, ...]
    moved_by: tuple[Influence, ...]


class Discussion(Record):
    """The talk on one question."""

    question: Text
    answer: Text | int | float | None = None
    first_vote: dict[str, int] = Field(default_factory=dict)
    final_vote: dict[str, int] = Field(default_factory=dict)
    summary: Text = ""
    written_by: Text = "code"
    statements: int
    """Those after the openings."""
    stop_reason: Ending
    stop_detail: Text
    dissents: tuple[Dissent, ...]
    personas: tuple[PersonaSummary, ...]
    room: dict[Topic, tuple[Finding, ...]]
    groups: tuple[Group, ...] = ()


class RoundtableFindings(Record):
    discussions: tuple[Discussion, ...]
    """One for each question that was reached, in order."""
