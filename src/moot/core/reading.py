"""What a judge made of one statement. None always means that the judge could not tell."""

from typing import Literal

from pydantic import Field

from moot.core.base import Record, Text

UnitKind = Literal["claim", "evidence", "challenge", "concession"]


class KeyPoint(Record):
    """One of the statement's claims that says something."""

    claim: int
    text: Text
    novelty: float = Field(default=1, ge=0, le=1)
    restates: int | None = None
    """Id of the earlier claim that it repeats."""

    @property
    def new(self) -> bool:
        return self.restates is None


class Unit(Record):
    kind: UnitKind
    text: Text
    confidence: float = Field(ge=0, le=1)
    claim: int | None = None
    """A claim's own id; for the other kinds, the id of the claim that they concern."""


class Concession(Record):
    what: Text
    to: Text | None = None
    why: Text | None = None
    claim: int | None = None


class Reading(Record):
    judge: str
    failure: Text | None = None
    """Why the judge could not read it. The speaker's own account is still filled in."""
    stance: Text | None = None
    confidence: float | None = None
    core_claim: Text | None = None
    points: tuple[KeyPoint, ...] | None = None
    novelty: float | None = Field(default=None, ge=0, le=1)
    """That of its newest point, and 0 without one."""
    units: tuple[Unit, ...] = ()
    agrees: bool | None = None
    concessions: tuple[Concession, ...] | None = None
    objection: Text | None = None
    meta: bool | None = None
    answered_claims: tuple[int, ...] | None = None
    answered_turns: tuple[int, ...] | None = None
    addressed: tuple[Text, ...] = ()
    """Other speakers that it names, with or without a tag."""
    tagged: tuple[Text, ...] = ()
    """Those named as @Name."""

    @property
    def unknown(self) -> bool:
        return self.failure is not None

    @property
    def new_points(self) -> tuple[KeyPoint, ...]:
        return tuple(point for point in self.points or () if point.new)

    @property
    def repeats(self) -> bool | None:
        """It makes points, and every one was made before."""
        return None if self.points is None else bool(self.points) and not self.new_points

    @property
    def concedes(self) -> bool | None:
        return None if self.concessions is None else bool(self.concessions)
