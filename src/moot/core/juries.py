"""A jury's ballots, and the verdict that they come to. No model has a say."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Literal

from pydantic import Field

from moot.core.base import Record, Text
from moot.core.cases import CAVEAT, Answer, Case, FormQuestion
from moot.core.room import Discussion
from moot.core.voting import count_votes

Outcome = Literal["verdict", "hung", "incomplete"]
Moment = Literal["before", "during", "after"]


class SecretBallot(Record):
    member: Text
    answers: dict[str, Answer]
    """By question id, for the questions that this juror's own answers lead to."""
    reason: Text = ""


class Poll(Record):
    """One round of secret ballots. A juror who failed has none in it."""

    moment: Moment
    after_statements: int
    ballots: tuple[SecretBallot, ...]
    votes: dict[str, int]
    """On the question that defines the sides."""

    def vote_of(self, member: str, question: str) -> str | None:
        return next((str(b.answers[question]) for b in self.ballots if b.member == member), None)


class FormAnswer(Record):
    id: Text
    text: Text
    outcome: Outcome | Literal["not_reached"]
    answer: Answer | None = None
    votes: dict[str, int] = Field(default_factory=dict)
    amounts: tuple[float, ...] = ()
    """What each concurring juror would award."""


class JuryFindings(Record):
    caveat: Text = CAVEAT
    title: Text
    rule: Text
    needed: int
    foreperson: Text
    sides: Text
    outcome: Outcome
    """On the question that defines the sides. Another may hang though this one is decided."""
    form: tuple[FormAnswer, ...]
    polls: tuple[Poll, ...]
    discussion: Discussion


def fill_form(
    case: Case, ballots: Sequence[SecretBallot], jurors: int, needed: int
) -> tuple[FormAnswer, ...]:
    """The jury's answers, from its last ballots."""
    lost = jurors - len(ballots)
    side = _by_vote(case.deciding, ballots, needed, lost).answer
    concurring = [ballot for ballot in ballots if ballot.answers[case.sides] == side]
    filled: dict[str, FormAnswer] = {}
    for question in case.form:
        reached = question.applies({name: each.answer for name, each in filled.items()})
        if reached and question.choices:
            filled[question.id] = _by_vote(question, ballots, needed, lost)
        elif reached and concurring:
            filled[question.id] = _by_figures(question, concurring)
        else:
            filled[question.id] = _answer(question, "not_reached")
    return tuple(filled.values())


def _answer(question: FormQuestion, outcome: str, **found: object) -> FormAnswer:
    given = {"id": question.id, "text": question.text, "outcome": outcome, **found}
    return FormAnswer.model_validate(given)


def _given(question: FormQuestion, ballots: Sequence[SecretBallot]) -> list[Answer]:
    return [ballot.answers[question.id] for ballot in ballots if question.id in ballot.answers]


def _by_vote(
    question: FormQuestion, ballots: Sequence[SecretBallot], needed: int, lost: int
) -> FormAnswer:
    votes = count_votes(map(str, _given(question, ballots)))
    leader, most = next(iter(votes.items()), (None, 0))
    if most >= needed:
        return _answer(question, "verdict", answer=leader, votes=votes)
    return _answer(question, "incomplete" if most + lost >= needed else "hung", votes=votes)


def _by_figures(question: FormQuestion, concurring: Sequence[SecretBallot]) -> FormAnswer:
    given = _given(question, concurring)
    if amounts := sorted(each for each in given if isinstance(each, float)):
        return _answer(question, "verdict", answer=median(amounts), amounts=amounts)
    if shares := [each for each in given if isinstance(each, dict)]:
        return _answer(question, "verdict", answer=mean_shares(shares))
    return _answer(question, "incomplete")


def mean_shares(given: Sequence[dict[str, float]]) -> dict[str, float]:
    return to_hundred({party: fmean(each[party] for each in given) for party in given[0]})


def to_hundred(shares: dict[str, float]) -> dict[str, float]:
    """In proportion, to a tenth. The largest share takes up what rounding leaves over."""
    total = sum(shares.values())
    scaled = {party: round(100 * share / total, 1) for party, share in shares.items()}
    largest = max(scaled, key=lambda party: scaled[party])
    return scaled | {largest: round(scaled[largest] + 100 - sum(scaled.values()), 1)}
