"""The turn-taking that a roundtable and a jury share."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from moot.core.events import ModeratorIntervened, TurnTaken
from moot.core.panel import Member
from moot.core.room import Addition, Calling, Ending, TurnKind
from moot.core.signals import Signal
from moot.core.text import sentences, terms
from moot.core.transcript import Entry
from moot.moderator import Ruling, dissent_owed
from moot.protocols.floor import demand_to_answer
from moot.protocols.roundtable.speakers import next_speaker
from moot.protocols.roundtable.table import Table, TableState, persona_of
from moot.protocols.roundtable.turns import turn_task

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
_LIFE_TERMS = 2
_BRIEF_WORDS = 30


@dataclass(frozen=True)
class Stop:
    reason: Ending
    detail: str


async def talk(table: Table, between: Callable[[], Awaitable[Stop | None]] | None = None) -> Stop:
    """Take turns until there is a reason to stop. `between` runs after each, and may give one."""
    chamber = table.chamber
    while not (stop := cannot_go_on(table)):
        # Failed turns count too, so that each call has a key of its own.
        number = len(chamber.statements) + len(chamber.failures)
        if not (ruling := await _take_turn(table, *next_speaker(table, number), number)):
            continue
        if ruling.refocus:
            table.refocus_until = len(table.turns) + len(table.seated)
            chamber.emit(ModeratorIntervened(kind="refocus", round=number))
        if stop := stop_after_turn(table, ruling, await between() if between else None):
            break
    return stop


def cannot_go_on(table: TableState) -> Stop | None:
    if table.turns_left <= 0:
        return Stop("limit", f"The talk reached its cap of {table.length.most} statements.")
    if len(table.seated) < 2:
        return Stop("completed", "Fewer than two people were left to talk.")
    return None


def stop_after_turn(table: TableState, ruling: Ruling, stop: Stop | None = None) -> Stop | None:
    """The reason given, or else the moderator's, once the floor is met and nothing is owed."""
    if not stop and (cause := _cause_to_stop(table, ruling)):
        stop = Stop(cause.stop_reason, f"After {len(table.turns)} statements: {cause.in_words}.")
    owed = table.transcript.open_dissents or (table.foreperson and table.unheard)
    return stop if len(table.turns) >= table.length.fewest and not owed else None


async def _take_turn(table: Table, member: Member, called: Calling, number: int) -> Ruling | None:
    chamber, name = table.chamber, member.name
    if dissent := dissent_owed(table.transcript, name, chamber.settings):
        chamber.emit(demand_to_answer(dissent, name, number))
    replies = await chamber.ask("discussion", [turn_task(table, member, dissent)], number)
    if not (reply := replies.get(name)):
        table.failures_running[name] += 1
        return None
    (statement,) = await chamber.record("discussion", {name: reply.speech})
    ruling = await table.floor.hear([statement], last=table.turns_left == 1)
    entry = table.transcript.at(statement.turn)
    kind = reply.kind or _kind_by_reading(entry, table.transcript.entries[-2])
    adds = _addition(table, member, entry)
    taken = TurnTaken(
        member=name,
        turn=entry.turn,
        kind=kind,
        called=called,
        adds=adds,
        repeats=kind == "argument" and not adds and entry.reading.points is not None,
        shortened=reply.shortened,
    )
    chamber.emit(taken)
    table.take(taken)
    table.questions.pop(name, None)
    if kind == "question" or "?" in statement.text:
        table.questions |= dict.fromkeys(_questioned(entry), entry)
    return ruling


def _questioned(entry: Entry) -> list[str]:
    """Those named in its questions or, if these name nobody, the first that it addresses."""
    asked = " ".join(s for s in sentences(entry.statement.text) if "?" in s).casefold()
    addressed = entry.reading.addressed
    named = [name for name in addressed if re.search(rf"\b{re.escape(name.casefold())}\b", asked)]
    return named or list(addressed[:1])


def _kind_by_reading(entry: Entry, before: Entry) -> TurnKind:
    text = entry.statement.text
    if text.endswith("?"):
        return "question"
    if len(text.split()) > _BRIEF_WORDS or entry.reading.new_points:
        return "argument"
    if entry.side and before.side:
        return "agreement" if entry.side == before.side else "disagreement"
    if any(unit.kind == "challenge" for unit in entry.reading.units):
        return "disagreement"
    return "agreement" if entry.reading.agrees else "argument"


def _addition(table: Table, member: Member, entry: Entry) -> Addition | None:
    """What a statement brings, going by the judge's reading and not by its own account."""
    transcript, reading, text = table.transcript, entry.reading, entry.statement.text
    if reading.new_points:
        return "point"
    challenged = (unit.claim for unit in reading.units if unit.kind == "challenge" and unit.claim)
    if any(transcript.source(claim).speaker in reading.addressed for claim in challenged):
        return "challenge"
    persona = persona_of(member)
    life = terms(f"{persona.occupation} {persona.background}") & terms(text)
    for earlier in transcript.entries[:-1]:
        if earlier.speaker == member.name:
            life -= terms(earlier.statement.text)
    return "experience" if len(life) >= _LIFE_TERMS and _FIRST_PERSON.search(text) else None


def _cause_to_stop(table: TableState, ruling: Ruling) -> Signal | None:
    """Those who have left the table agree to nothing, whatever they last said."""
    whole = len(table.seated) == len(table.members)
    stops = (s for s in ruling.signals if s.action == "stop" and (whole or s.kind != "consensus"))
    return next(stops, None) if ruling.stop else None
