"""Sides that members are given to argue, whatever they believe."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from moot.core.errors import InputError
from moot.core.panel import Member
from moot.core.question import AGAINST, FOR, Question
from moot.core.settings import Settings
from moot.core.statement import Statement
from moot.core.voting import count_votes
from moot.protocols.floor import Floor

DEVIL = "\0devil"  # No option can hold a NUL.


def assign(question: Question, members: Sequence[Member], settings: Settings) -> dict[str, str]:
    """The position of each member who is given one, or DEVIL."""
    if settings.sides == "free" and not any(member.side for member in members):
        return {}
    if not question.positions:
        raise InputError("Assigned sides need something to be for: add --motion, or --option.")
    choices = _choices(question)
    dealt = cycle([*choices, DEVIL])
    named = {"pro": choices[0], "con": choices[1], "devil": DEVIL}
    return {
        member.name: named[member.side] if member.side else next(dealt)
        for member in members
        if member.side or settings.sides == "assigned"
    }


def beliefs(floor: Floor) -> list[Statement]:
    """Everything said so far, but for what members argued on a side that they were given."""
    assigned = floor.transcript.assigned
    return [s for s in floor.chamber.statements if s.stage != "debate" or s.speaker not in assigned]


def positions(assigned: Mapping[str, str], floor: Floor) -> dict[str, str]:
    """What each argues this round. A devil's advocate takes the side that fewest believe in."""
    chamber = floor.chamber
    believed = {statement.speaker: statement.position for statement in beliefs(floor)}
    votes = count_votes(believed.values())
    choices = _choices(chamber.question)[::-1]
    underdog = min(choices, key=lambda choice: votes.get(choice, 0), default="")
    return {name: underdog if side == DEVIL else side for name, side in assigned.items()}


def _choices(question: Question) -> tuple[str, ...]:
    return (FOR, AGAINST) if question.kind == "motion" else question.options
