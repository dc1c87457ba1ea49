"""Who speaks next."""

from collections.abc import Collection

from moot.core.panel import Member
from moot.core.room import Calling
from moot.core.text import terms
from moot.moderator import dissent_owed, must_answer
from moot.protocols.roundtable.table import Table, persona_of

_TERMS_THAT_DOUBLE = 3


def next_speaker(table: Table, draw: int) -> tuple[Member, Calling]:
    """A seeded draw among those with the best claim to the turn. Nobody speaks twice running."""
    last = table.turns[-1].member if table.turns else None
    free = [member for member in table.seated if member.name != last]
    calling: Calling = "drawn"
    # Each priority narrows the field left by the stronger ones, so one turn can meet several.
    for reason, names in _priorities(table):
        if narrowed := [member for member in free if member.name in names]:
            free, calling = narrowed, reason if calling == "drawn" else calling
    weights = [_weight(table, member) for member in free]
    return table.chamber.random("speaker", draw).choices(free, weights)[0], calling


def _priorities(table: Table) -> list[tuple[Calling, Collection[str]]]:
    transcript, settings, unheard = table.transcript, table.chamber.settings, table.unheard
    first: list[tuple[Calling, Collection[str]]] = []
    if table.foreperson and not table.turns:
        first.append(("foreperson", [table.foreperson]))
    if table.only_the_unheard_fit:
        first.append(("unheard", unheard))
    owing = must_answer(transcript, settings)
    owed = dissent_owed(transcript, owing[0], settings) if owing else None
    first += [("dissent", owing), ("dissent", owed.lip_service if owed else ())]
    waiting: list[tuple[Calling, Collection[str]]] = [
        ("asked", table.questions),
        ("unheard", unheard),
    ]
    # Or two people who keep questioning each other would shut out the rest.
    just_answered = bool(table.turns) and table.turns[-1].called == "asked"
    return first + (waiting[::-1] if just_answered else waiting)


def _weight(table: Table, member: Member) -> float:
    """Leadership, up to doubled for a topic that touches the persona's own life and values."""
    persona = persona_of(member)
    topic = terms(table.chamber.question.text) | terms(table.transcript.entries[-1].statement.text)
    life = terms(" ".join([persona.occupation, persona.background, *persona.values]))
    leadership: float = getattr(table.chamber.settings, f"{persona.leadership}_weight")
    return leadership * (1 + min(1, len(topic & life) / _TERMS_THAT_DOUBLE))
