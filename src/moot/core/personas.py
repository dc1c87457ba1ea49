"""Invented people: who they are, how they talk, and how results break down by their fields."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from moot.core.base import Record, Text
from moot.core.voting import count_votes

Leadership = Literal["leader", "influencer", "follower", "passive"]
IN_CHARACTER = ("roundtable", "jury", "study", "interview")
"""The protocols whose members play personas."""


def _level(given: object) -> object:
    return given.strip().casefold() if isinstance(given, str) else given


def _listed(given: object) -> object:
    if not isinstance(given, str):
        return given
    return [item.strip() for item in given.split(";" if ";" in given else ",") if item.strip()]


def _written(given: object) -> object:
    if isinstance(given, bool):
        return "yes" if given else "no"
    return str(given) if isinstance(given, int | float) else given


Label = Annotated[Text, BeforeValidator(_written)]
"""Text that people write without quotes: a number, or a truth value for yes or no."""
Prose = Annotated[Text, Field(max_length=2000)]


class Voice(Record):
    vocabulary: Prose = ""
    style: Prose = ""
    """How their sentences are built."""
    habits: Prose = ""
    length: Annotated[Literal["brief", "medium", "long"], BeforeValidator(_level)] = "medium"
    engagement: Prose = ""
    """How they treat other speakers."""


class Persona(Record):
    name: Text = Field("", max_length=80)
    occupation: Prose = ""
    background: Prose = ""
    values: Annotated[tuple[Prose, ...], BeforeValidator(_listed)] = ()
    voice: Voice = Voice()
    openness: Annotated[Literal["low", "medium", "high"], BeforeValidator(_level)] = "medium"
    leadership: Annotated[Leadership, BeforeValidator(_level)] = "follower"
    traits: dict[Text, Label] = Field(default_factory=dict)
    """Fields of the user's own, such as a region or a customer segment."""

    @field_validator("voice", mode="before")
    @classmethod
    def _in_one_line(cls, voice: object) -> object:
        return {"style": voice} if isinstance(voice, str) else voice

    @property
    def fields(self) -> dict[str, str]:
        """What a quota or a breakdown can go by."""
        own = {name: getattr(self, name) for name in ("leadership", "openness", "occupation")}
        return {name: value for name, value in (self.traits | own).items() if value}


class Group(Record):
    """How the people who share one value of a field voted."""

    field: Text
    value: Text
    people: int
    first_vote: dict[str, int]
    final_vote: dict[str, int]


Voter = tuple[Persona, str | None, str | None]
"""A persona with its first and its final vote."""


def break_down(voters: Iterable[Voter]) -> tuple[Group, ...]:
    """Groups for each field that tells people apart without naming them one by one."""
    by_field: dict[str, dict[str, list[Voter]]] = defaultdict(lambda: defaultdict(list))
    for voter in voters:
        for field, value in voter[0].fields.items():
            by_field[field][value.casefold()].append(voter)
    return tuple(
        Group(
            field=field,
            value=group[0][0].fields[field],
            people=len(group),
            first_vote=count_votes(first for _, first, _ in group),
            final_vote=count_votes(final for _, _, final in group),
        )
        for field, groups in sorted(by_field.items())
        if len(groups) > 1 and (field != "occupation" or any(map(_several, groups.values())))
        for _, group in sorted(groups.items())
    )


def _several(group: list[Voter]) -> bool:
    return len({persona.name for persona, _, _ in group}) > 1
