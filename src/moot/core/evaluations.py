"""The result of comparing methods on labelled questions."""

from typing import Literal

from moot.core.base import Record, Text
from moot.core.intervals import Interval
from moot.core.verdict import ConfidenceKind, Usage

EVALUATION = "evaluation"
"""The protocol of the run that holds a panel's answers to labelled questions."""
VOTE, ADAPTIVE = "plain vote", "adaptive vote"


class Method(Record):
    """Calls, tokens and cost are means for one question. None is unknown."""

    name: Text
    kind: Literal["single", "vote", "adaptive", "protocol"]
    accuracy: float
    """Over all rows, escalated or not. A tie scores what a draw would, on average."""
    interval: Interval
    calls: float
    tokens: float | None
    cost: float | None
    against_vote: Interval
    against_best_single: Interval
    """Paired differences in accuracy."""
    right_to_wrong: float
    wrong_to_right: float
    """Rows that changed, from the plain vote to this method."""
    decided: float | None = None
    """The share of rows that it did not escalate, if it can escalate."""
    decided_error: Interval | None = None


class RowResult(Record):
    """The adaptive vote on one row."""

    id: Text | int | float
    answer: Text | int | float | None
    calls: int
    confidence: float
    escalated: bool


class Evaluation(Record):
    questions: int
    conclusions: tuple[Text, ...]
    methods: tuple[Method, ...]
    best_single: Text
    basis: Literal["calibration", "cross_validation", "seats"]
    """Where the adaptive vote's weights and confidence come from."""
    confidence_kind: ConfidenceKind
    calibration_error: float
    """The mean gap between confidence and accuracy, over ten equal bands of confidence."""
    max_error: float | None
    left_out: tuple[Text | int | float, ...]
    usage: Usage | None
    """All that was spent on these rows. None if the answers were recorded."""
    notices: tuple[Text, ...]
    rows: tuple[RowResult, ...]

    def method(self, name: str) -> Method:
        return next(method for method in self.methods if method.name == name)
