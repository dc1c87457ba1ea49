"""What labelled questions showed about a panel. It is the file that `moot calibrate` writes."""

from json import dumps
from math import exp
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from moot.core.base import Record, Text
from moot.core.panel import MAX_SEATS


class Skill(Record):
    model: Text = Field(min_length=1)
    weight: float = Field(gt=0, le=1000)
    accuracy: float = Field(ge=0, le=1)


class Curve(Record):
    """The log-odds that the leading answer is right."""

    unanimous: float = Field(ge=-100, le=100)
    """With the whole panel behind it."""
    backing: float = Field(ge=0, le=100)
    """The slope on its share of the panel's weight."""
    agreement: float = Field(ge=0, le=100)
    """The slope on its share of the weight that has voted."""

    def odds(self, backing: float, agreement: float) -> float:
        return self.unanimous - self.backing * (1 - backing) - self.agreement * (1 - agreement)

    def confidence(self, backing: float, agreement: float) -> float:
        return round(1 / (1 + exp(-self.odds(backing, agreement))), 4)

    def shifted(self, ease: float) -> "Curve":
        return self.model_copy(update={"unanimous": self.unanimous + ease})


class Level(Record):
    """How held-out questions fared that the whole panel answered with so much confidence."""

    confidence: float = Field(ge=0, le=1)
    decided: int = Field(ge=1, le=1_000_000)
    wrong: int = Field(ge=0)
    foreseen: float = Field(ge=0)
    """The errors that their confidences predicted."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.wrong > self.decided:
            raise ValueError("More answers are wrong than were decided.")
        return self


class Calibration(Record):
    format: Literal["moot-calibration"] = "moot-calibration"
    version: Literal[1] = 1
    rows: int = Field(ge=1)
    option_counts: tuple[int, ...] = Field(min_length=1)
    """The numbers of options that its questions had. Zero stands for a number question."""
    members: tuple[Skill, ...] = Field(min_length=1, max_length=MAX_SEATS)
    """In a run's first event, these are in the order of its seats."""
    patience: float = Field(gt=0, le=1)
    """The lead that settles a vote, as a share of the weight not yet asked."""
    curve: Curve
    levels: tuple[Level, ...] = Field((), max_length=1000)
    """From the strictest down."""
    ease: dict[Text, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)
    """By category, what to add to the log-odds."""
    category_levels: tuple[Level, ...] = Field((), max_length=1000)
    """With that added."""
    fitted_on: str = ""
    """A fingerprint of each question, so that scoring on the same ones can be noticed."""

    def for_bound(self, category: str | None) -> tuple[Curve, tuple[Level, ...]]:
        """A category that it doesn't know is like none."""
        ease = self.ease.get(category_key(category))
        if ease is None:
            return self.curve, self.levels
        return self.curve.shifted(ease), self.category_levels

    def as_file(self) -> str:
        """JSON with a line for each field."""
        fields = self.model_dump(mode="json").items()
        return "{\n" + ",\n".join(f'  "{name}": {dumps(value)}' for name, value in fields) + "\n}\n"


def category_key(category: str | None) -> str:
    return " ".join((category or "").casefold().split())
