"""The result of a run."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from moot.core.base import Record, Text
from moot.core.findings import DebateFindings, Quote
from moot.core.juries import JuryFindings
from moot.core.question import Kind
from moot.core.room import RoundtableFindings
from moot.core.studies import StudyFindings
from moot.core.voting import Estimate, Place

Status = Literal["running", "paused", "decided", "needs_human", "failed", "cancelled"]
StopReason = Literal[
    "completed",
    "consensus",
    "stagnation",
    "meta_debate",
    "limit",
    "budget",
    "lost_seats",
    "hung",
    "incomplete",
    "person",
]


ConfidenceKind = Literal["calibrated", "uncalibrated"]


class Usage(Record):
    """Costs are in US dollars. `cost` is None if any call's cost is unknown."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0
    known_cost: float = 0


def total_usage(parts: Iterable[Usage]) -> Usage:
    usages = list(parts)
    known = round(sum(usage.known_cost for usage in usages), 10)
    return Usage(
        calls=sum(usage.calls for usage in usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=None if any(usage.cost is None for usage in usages) else known,
        known_cost=known,
    )


class Failure(Record):
    """An abstention. `error` gives the cause and the fix."""

    member: Text
    model: Text = ""
    stage: str
    round: int = 0
    fault: str
    error: Text


class Objection(Record):
    member: Text
    text: Text


class Escalation(Record):
    """One reason why a person must decide."""

    cause: Literal["split", "objection", "lost_seats", "budget", "hung", "confidence"]
    text: Text


class DecisionOption(Record):
    title: Text
    pros: tuple[Text, ...]
    cons: tuple[Text, ...]


class Decision(Record):
    """A person's choice."""

    choice: Text
    reason: Text
    by: Text | None = None


class View(Record):
    """What one member held at one moment."""

    member: Text
    position: Text | None = None
    confidence: float | None = None
    text: Text


class Journey(Record):
    """One member's blind opening beside its last word."""

    first: View
    final: View
    moved: bool = False
    persuaded_by: Text | None = None
    """The text of the claim that it named for its last move."""
    followed_crowd: bool = False
    stale: bool = False
    """It failed when last asked, so `final` is an earlier answer."""


class SeatUsage(Record):
    member: Text
    model: Text
    model_versions: tuple[Text, ...] = ()
    usage: Usage


class Verdict(Record):
    run_id: str = ""
    protocol: str = ""
    status: Status = "running"
    needs_human_review: bool = False
    answer: Text | int | float | None = None
    summary: Text = ""
    stop_reason: StopReason | None = None
    stop_detail: Text = ""
    first_vote: dict[str, int] = Field(default_factory=dict)
    final_vote: dict[str, int] = Field(default_factory=dict)
    open_objections: tuple[Objection, ...] = ()
    decision_options: tuple[DecisionOption, ...] = ()
    failures: tuple[Failure, ...] = ()
    usage: Usage = Usage()

    confidence: float | None = None
    """Calibrated: the chance that `answer` is right. Uncalibrated: its share of the seats."""
    confidence_kind: ConfidenceKind = "uncalibrated"
    max_error: float | None = None
    """The error rate that the run was held to."""
    unasked: tuple[Text, ...] = ()
    """Seats that `auto` had no need of."""
    question: Text = ""
    kind: Kind = "open"
    seats: int = 0
    created_at: datetime | None = None
    parent: str | None = None
    """The run that this one follows up, retries or is a part of."""
    escalations: tuple[Escalation, ...] = ()
    decision: Decision | None = None
    awaits: Literal["approval", "messages"] | None = None
    """What a paused debate wants of a person."""
    written_by: Text | None = None
    """Who wrote the summary: the chair, a member, or "code"."""
    ranking: tuple[Place, ...] = ()
    estimate: Estimate | None = None
    minority_report: tuple[View, ...] = ()
    members: tuple[Journey, ...] = ()
    quotes: tuple[Quote, ...] = ()
    debate: DebateFindings | None = None
    roundtable: RoundtableFindings | None = None
    jury: JuryFindings | None = None
    study: StudyFindings | None = None
    usage_by_member: tuple[SeatUsage, ...] = ()
    notices: tuple[Text, ...] = ()
    details: dict[str, JsonValue] = Field(default_factory=dict)
    """Room for what a protocol from another package wants to report."""

    @property
    def finished(self) -> bool:
        return self.status not in ("running", "paused")
