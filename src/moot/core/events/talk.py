"""What members say, and how they vote."""

from typing import Literal

from moot.core.base import Text
from moot.core.events.base import BaseEvent
from moot.core.findings import Quote, Recommendation
from moot.core.statement import Statement
from moot.core.verdict import View
from moot.core.voting import Ballot


class StatementMade(BaseEvent):
    type: Literal["statement_made"] = "statement_made"
    statement: Statement


class QuoteChecked(BaseEvent):
    type: Literal["quote_checked"] = "quote_checked"
    quote: Quote


class Move(BaseEvent):
    """Where a member stands after the statement at `turn`, beside where it stood before."""

    member: Text
    round: int | None
    turn: int
    previous_position: Text | None
    position: Text | None
    confidence: float | None
    moved: bool
    justification: Text | None
    persuaded_by: int | None
    followed_crowd: bool

    @property
    def sentence(self) -> str:
        if not self.moved:
            return f"{self.member} holds {self.position or 'to its answer'}."
        did = f"moved from {self.previous_position} to {self.position}"
        why = f" after claim {self.persuaded_by}"
        if self.followed_crowd:
            why = ", naming no claim (following the crowd)"
        return f"{self.member} {did if self.position else 'changed its answer'}{why}."


class MemberReflected(Move):
    """What a member did with the Delphi digest."""

    type: Literal["member_reflected"] = "member_reflected"
    decision: Literal["REVISE", "AFFIRM"]


class BallotCast(BaseEvent):
    type: Literal["ballot_cast"] = "ballot_cast"
    ballot: Ballot


class SubPointPolled(BaseEvent):
    """`answer` is FOR or AGAINST if the members agreed."""

    type: Literal["sub_point_polled"] = "sub_point_polled"
    point: Text
    views: tuple[View, ...]
    answer: Text | None


class RecommendationGiven(BaseEvent):
    type: Literal["recommendation_given"] = "recommendation_given"
    recommendation: Recommendation
