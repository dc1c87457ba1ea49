"""What the judge read, and what the moderator made of it."""

from typing import Literal

from moot.core.base import Text
from moot.core.events.base import BaseEvent
from moot.core.events.talk import Move
from moot.core.reading import Concession, Reading
from moot.core.signals import Consensus, Dissent, MetaDebate, Signal, Stagnation

Intervention = Literal[
    "missed_claims", "answer_dissent", "give_evidence", "explain_change", "steelman", "refocus"
]


class StatementRead(BaseEvent):
    type: Literal["statement_read"] = "statement_read"
    member: Text
    turn: int
    round: int | None
    statement_hash: str
    reading: Reading


class JudgeFailed(BaseEvent):
    """The statement stands, but nothing is known of it beyond its speaker's own account."""

    type: Literal["judge_failed"] = "judge_failed"
    member: Text
    turn: int
    error: Text


class StanceExtracted(Move):
    type: Literal["stance_extracted"] = "stance_extracted"
    core_claim: Text | None


class ConcessionDetected(BaseEvent):
    type: Literal["concession_detected"] = "concession_detected"
    member: Text
    turn: int
    concession: Concession

    @property
    def sentence(self) -> str:
        what = f" claim {self.concession.claim}" if self.concession.claim else ""
        to = f" to {self.concession.to}" if self.concession.to else ""
        return f"{self.member} conceded{what}{to}: {self.concession.what}"


class ResponsivenessScored(BaseEvent):
    """Of the opposing claims put to a member, the share that it answered."""

    type: Literal["responsiveness_score"] = "responsiveness_score"
    member: Text
    turn: int
    round: int
    score: float
    addressed: tuple[int, ...]
    missed: tuple[int, ...]
    tags: tuple[Text, ...]


class DissentDetected(BaseEvent):
    type: Literal["dissent_detected"] = "dissent_detected"
    dissent: Dissent


class DissentUpdated(BaseEvent):
    type: Literal["dissent_updated"] = "dissent_updated"
    dissent: Dissent


class StagnationDetected(BaseEvent):
    type: Literal["stagnation_detected"] = "stagnation_detected"
    signal: Stagnation


class MetaDebateDetected(BaseEvent):
    type: Literal["meta_debate_detected"] = "meta_debate_detected"
    signal: MetaDebate


class ConsensusChecked(BaseEvent):
    type: Literal["consensus_checked"] = "consensus_checked"
    signal: Consensus
    decided_by: Text | None = None
    """The model that settled an unclear case."""


class SignalRaised(BaseEvent):
    """From a monitor of another package."""

    type: Literal["signal_raised"] = "signal_raised"
    signal: Signal


class ModeratorIntervened(BaseEvent):
    """A demand in the next prompt: of one member or, with no `member`, of all."""

    type: Literal["moderator_intervened"] = "moderator_intervened"
    kind: Intervention
    round: int
    member: Text | None = None
    claims: tuple[int, ...] = ()
    names: tuple[Text, ...] = ()
    again: bool = False
