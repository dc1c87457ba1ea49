"""What monitors report. Each signal names the turns that are its evidence."""

from typing import Literal

from moot.core.base import Record, Text
from moot.core.statement import Claim

Action = Literal["hear_dissent", "refocus", "stop"]
DissentStatus = Literal["open", "answered", "adopted", "unanswered"]
StagnationReason = Literal[
    "no_new_points", "empty_agreement", "similar_statements", "winding_down", "one_sided"
]
_STAGNATION: dict[StagnationReason, str] = {
    "no_new_points": "The latest statements made no new point",
    "empty_agreement": "The latest statements only agreed",
    "similar_statements": "The latest statements were nearly word for word the same",
    "winding_down": "The statements had become short, and the last added nothing",
    "one_sided": "Everyone was on one side, with little left to add",
}


class Signal(Record):
    """A monitor of your own can return this as it is, with a `kind` of its own."""

    kind: str
    turn: int
    """The turn at which it was raised: in a parallel round, the round's last."""
    reason: Text
    evidence: tuple[int, ...] = ()
    action: Action | None = None
    """What it asks of the moderator, if anything."""

    @property
    def in_words(self) -> str:
        """Its reason as a clause, where `reason` itself may be a code."""
        return self.explanation if isinstance(self, Stagnation) else self.reason

    @property
    def stop_reason(self) -> Literal["consensus", "stagnation", "meta_debate", "completed"]:
        """What a talk that it ends has ended for."""
        match self.kind:
            case "consensus" | "stagnation" | "meta_debate":
                return self.kind
        return "completed"


class Dissent(Signal):
    """One entry of the ledger. It is raised again, under the same id, whenever it changes.

    `evidence` holds the dissenting turns: several, when a parallel round had several for a side.
    """

    kind: Literal["dissent"] = "dissent"
    id: int
    speakers: tuple[Text, ...]
    side: Text
    majority: Text
    points: tuple[Claim, ...]
    blocking: bool = False
    answers_asked: int
    status: DissentStatus = "open"
    answered_by: tuple[Text, ...] = ()
    answer_turns: tuple[int, ...] = ()
    lip_service: tuple[Text, ...] = ()
    """Speakers who were asked and did not answer, once for each time."""
    opened_at: int
    """The turn at which it was first raised. It is new when this equals `turn`."""

    @property
    def answers_needed(self) -> int:
        return max(0, self.answers_asked - len(self.answered_by))


class Stagnation(Signal):
    kind: Literal["stagnation"] = "stagnation"
    reason: StagnationReason

    @property
    def explanation(self) -> str:
        return _STAGNATION[self.reason]


class MetaDebate(Signal):
    kind: Literal["meta_debate"] = "meta_debate"
    alarm: Literal[1, 2]
    share: float


class Consensus(Signal):
    """Everyone holds one side. Only `reached` ends a talk; on `unclear` a model must decide."""

    kind: Literal["consensus"] = "consensus"
    status: Literal["reached", "hollow", "unclear"]
    stance: Text
    label: Literal["no_evidence", "unrelated_reasons"] | None = None
    evidence_strength: float
    evidence_checked: bool
    """False without documents, when evidence is taken on the speaker's word."""


class StanceChange(Signal):
    kind: Literal["stance_change"] = "stance_change"
    speaker: Text
    before: Text
    after: Text
    claim: int | None = None
    """The other speaker's claim that caused it."""
    explanation: Text | None = None

    @property
    def follows_crowd(self) -> bool:
        return self.claim is None


class Responsiveness(Record):
    speaker: Text
    turn: int
    score: float
    addressed: tuple[int, ...]
    missed: tuple[int, ...]
    tags: tuple[Text, ...]
    must_answer: bool
    """The score is so low that the next prompt should quote the missed claims."""
