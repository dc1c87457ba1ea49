"""Many juries on one case, or on two versions of it."""

from random import Random
from typing import Literal

from pydantic import Field

from moot.core.base import Record, Text
from moot.core.cases import CAVEAT
from moot.core.intervals import Interval
from moot.core.juries import FormAnswer, Outcome
from moot.core.panel import Panel
from moot.core.personas import Group
from moot.core.question import Question
from moot.core.voting import Estimate

MAX_JURIES = 200


class Study(Record):
    """In a comparison every jury sits twice, with the same seed and no memory of the first."""

    juries: tuple[Panel, ...] = Field(min_length=1, max_length=MAX_JURIES)
    other: Question | None = None
    """The second version of the case."""
    change: Text = ""
    """How it differs, in words for a person."""


class Trial(Record):
    """One jury on one version."""

    run_id: str
    jury: int
    outcome: Outcome
    answer: Text | None
    first_vote: dict[str, int]
    final_vote: dict[str, int]
    form: tuple[FormAnswer, ...]


class Rate(Record):
    answer: Text | None
    """None stands for a hung jury."""
    juries: int
    share: Interval


class QuestionResults(Record):
    """Over the complete juries that reached the question."""

    id: Text
    text: Text
    juries: int
    rates: tuple[Rate, ...] = ()
    awards: tuple[float, ...] = ()
    spread: Estimate | None = None
    mean_award: Interval | None = None
    shares: dict[str, float] = Field(default_factory=dict)


class Version(Record):
    name: Text
    trials: tuple[Trial, ...]
    complete: int
    incomplete: int
    """These are left out of every rate."""
    questions: tuple[QuestionResults, ...]
    groups: tuple[Group, ...]


class Difference(Record):
    """The second version less the first, over the juries that completed both."""

    measure: Literal["verdicts", "votes", "award"]
    """The rate of an outcome, the share of jurors for an answer, or an amount (0 if none)."""
    question: Text
    answer: Text | None = None
    pairs: int
    change: Interval


class StudyFindings(Record):
    caveat: Text = CAVEAT
    title: Text
    rule: Text
    sides: Text
    juries: int
    versions: tuple[Version, ...]
    differences: tuple[Difference, ...] = ()


def jury_seed(seed: int, number: int) -> int:
    """It owes nothing to the study's size, so a larger study starts with the same juries."""
    return Random(f"jury {seed} {number}").randrange(2**31)
