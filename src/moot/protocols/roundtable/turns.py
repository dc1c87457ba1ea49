"""What a speaker is asked, at the opening and in a turn, and what is made of the reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from moot.core.answers import Unreadable, bare, read_ids, read_position
from moot.core.panel import Member
from moot.core.question import Question
from moot.core.room import TurnKind
from moot.core.schemas import INTEGER, STRING, nullable, one_of
from moot.core.signals import Dissent
from moot.core.statement import Claim
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Field, Form, Probe
from moot.engine.speech import Speech
from moot.protocols import fields
from moot.protocols.prompting import PROMPTS
from moot.protocols.roundtable import small
from moot.protocols.roundtable.memory import lead_point, memory_of, notes, remark
from moot.protocols.roundtable.table import Table, cut_to_words, persona_of, word_cap

_KINDS: tuple[TurnKind, ...] = get_args(TurnKind)
_PASS = "(Passes.)"
_DISSENT_POINTS = 4
# Shorter hints than a council's, since every turn of a long talk carries them.
_CONFIDENCE = replace(fields.CONFIDENCE, hint="0 to 1.")
_TERMS = replace(fields.CONDITIONS, hint="your terms if CONDITIONAL, else null.")
_OBJECTION = replace(fields.OBJECTION, hint="null, unless serious harm is at stake.")


@dataclass(frozen=True)
class Turn:
    speech: Speech
    kind: TurnKind | None
    """None if the speaker did not say."""
    shortened: bool


def stance_fields(question: Question) -> list[Field]:
    if question.kind == "open":
        return []

    def read(value: object) -> str:
        truth = isinstance(value, bool) and small.is_yes_or_no(question)
        return read_position(("yes" if value else "no") if truth else value, question)

    stated = replace(fields.position(question), read=read)
    return [stated, *([_TERMS] if question.kind == "motion" else []), _CONFIDENCE]


def opening_fields(chamber: Chamber, member: Member) -> list[Field]:
    speak = small.opening(
        chamber.question,
        member,
        chamber.random("side", len(chamber.statements), member.name).random(),
    )
    return [fields.text("what you say aloud.", speak), *stance_fields(chamber.question)]


def voice_of(chamber: Chamber, member: Member) -> dict[str, object]:
    """The variables that every prompt for a persona has."""
    return {
        "persona": persona_of(member),
        "cap": word_cap(member, chamber.settings),
        "yes_or_no": small.is_yes_or_no(chamber.question),
    }


def opening_task(chamber: Chamber, member: Member) -> Ask[Speech]:
    def build(text: str, **given: Any) -> Speech:
        return Speech(cut_to_words(text, word_cap(member, chamber.settings)), **given)

    form = Form(opening_fields(chamber, member), build)
    return Ask(member, PROMPTS["opening"], form, voice_of(chamber, member))


def turn_task(table: Table, member: Member, dissent: Dissent | None) -> Ask[Turn]:
    chamber, transcript, name = table.chamber, table.transcript, member.name
    own, asked = transcript.latest[name], table.questions.get(name)
    memory = memory_of(table, name)
    put = notes(table, _points_of(table, dissent)) if dissent else []
    must_speak = bool(dissent or asked or (table.foreperson and name not in table.heard))
    cue = small.cue_for(table, member, dissent)
    parts = [
        _text(small.turn(table, member, cue, owed=bool(dissent or asked))),
        *stance_fields(chamber.question),
        _kind([kind for kind in _KINDS if kind != "pass" or not must_speak]),
        _persuaded_by([note.id for note in (*memory.notes, *put) if note.speaker != name]),
        *([] if table.foreperson else [_OBJECTION]),
    ]

    def build(text: str = "", kind: TurnKind | None = None, **given: Any) -> Turn:
        if kind == "pass" and must_speak:
            raise Unreadable("it is a pass, and this turn calls for an answer")
        if not text and kind != "pass":
            raise Unreadable("`text` must be some text")
        spoken = cut_to_words(text, word_cap(member, chamber.settings))
        return Turn(Speech(spoken or _PASS, **given), kind, spoken != text)

    variables = voice_of(chamber, member) | {
        "table": table,
        "memory": memory,
        "cue": cue,
        "dissent": dissent,
        "put": put,
        "asked": remark(table, asked) if asked else None,
        "repeated": any(turn.repeats and turn.turn == own.turn for turn in table.turns),
        "may_pass": not must_speak,
    }
    return Ask(member, PROMPTS["turn"], Form(parts, build), variables)


def _points_of(table: Table, dissent: Dissent) -> list[Claim]:
    """Each dissenter's main point first, so that none is crowded out."""
    leads = [lead for turn in dissent.evidence if (lead := lead_point(table.transcript.at(turn)))]
    return list(dict.fromkeys([*leads, *dissent.points]))[: max(_DISSENT_POINTS, len(leads))]


def _text(probe: Probe) -> Field:
    def read(value: object) -> str:
        return value.strip() if isinstance(value, str) else ""

    return Field("text", STRING, "what you say aloud.", read, probe=probe)


def _kind(allowed: Sequence[TurnKind]) -> Field:
    def read(value: object) -> TurnKind | None:
        named = [word for word in bare(value).replace("_", " ").split() if word in _KINDS]
        return named[0] if named else None

    return Field("kind", one_of(allowed), f"{', '.join(allowed)}.", read)


def _persuaded_by(ids: Sequence[int]) -> Field:
    return Field(
        "persuaded_by",
        nullable(INTEGER),
        "the number of the point that changed your position, or null.",
        lambda value: next(iter(read_ids(value, ids)), None),
    )
