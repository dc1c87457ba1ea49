"""How a small model plays a persona: one thing to react to, and a position read from its odds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from moot.core.cases import spells_yes_and_no
from moot.core.panel import Member
from moot.core.question import Question
from moot.core.signals import Dissent
from moot.core.transcript import Entry
from moot.engine.forms import Probe
from moot.engine.interview import Interview
from moot.protocols import probes
from moot.protocols.roundtable.memory import lead_point
from moot.protocols.roundtable.table import Table, persona_of

_VOWEL_SOUND = re.compile(r"(?!uni|us[eu]|eu)[aeiou]", re.IGNORECASE)
_WORDS = {"brief": 20, "medium": 40, "long": 60}
# How sure of another position a persona must be before it gives up its own.
_SURE_ENOUGH = {"low": 0.9, "medium": 0.8, "high": 0.65}


@dataclass(frozen=True)
class Cue:
    """All that a small model is shown: its own first point, and one remark of another's."""

    own: str
    speaker: str
    position: str | None
    text: str
    asked: bool


def is_yes_or_no(question: Question) -> bool:
    return question.kind == "motion" or spells_yes_and_no(question.options)


def cue_for(table: Table, member: Member, dissent: Dissent | None) -> Cue:
    transcript, asked = table.transcript, table.questions.get(member.name)
    own = next(entry for entry in transcript.entries if entry.speaker == member.name)
    entry = asked or next(e for e in reversed(transcript.entries) if e.speaker != member.name)
    if (latest := transcript.latest[member.name]).side != own.side:
        own = latest
    if dissent:
        # Where several dissented together, they take turns at being answered.
        entry = transcript.at(dissent.evidence[len(dissent.answered_by) % len(dissent.evidence)])
    hide = table.chamber.hide_models
    return Cue(
        own=hide(_gist(own)),
        speaker=entry.speaker,
        position=entry.reading.stance,
        text=hide(entry.statement.text if entry is asked else _gist(entry)),
        asked=entry is asked,
    )


def _gist(entry: Entry) -> str:
    return lead.text if (lead := lead_point(entry)) else entry.statement.text


def opening(question: Question, member: Member, chance: float) -> Probe:
    """The position is drawn from the model's odds, as any other word of its reply would be."""
    persona = persona_of(member)
    job = persona.occupation
    who = f"As {'an' if _VOWEL_SOUND.match(job) else 'a'} {job}, I" if job else "I"

    async def ask(interview: Interview) -> str:
        start = who
        if question.positions:
            odds = await odds_of(interview, question)
            reached = zip(odds, accumulate(odds.values()), strict=True)
            position = next((each for each, total in reached if total >= chance), list(odds)[-1])
            interview.said |= {"position": position, "confidence": round(odds[position], 2)}
            stated = _in_words(position, question)
            # A juror is to argue from the evidence, not from their trade.
            start = f"{stated}, because" if question.case else f"{stated}. {who}"
        return await interview.speak(start, _WORDS[persona.voice.length])

    return ask


def turn(table: Table, member: Member, cue: Cue, *, owed: bool) -> Probe:
    """It settles its position first. The opening words say only what follows from that."""
    question, persona = table.chamber.question, persona_of(member)
    held = table.transcript.latest[member.name].reading.stance
    words = _WORDS["brief" if table.winding_up and not owed else persona.voice.length]

    async def ask(interview: Interview) -> str:
        if not question.positions:
            return await interview.speak(f"{cue.speaker}, I" if owed else "I", words)
        interview.said |= settle(await odds_of(interview, question), held, member)
        position = str(interview.said["position"])
        stated = _in_words(position, question)
        if position != cue.position and (owed or not table.winding_up):
            return await interview.speak(f"{stated}. I disagree with {cue.speaker}, because", words)
        return await interview.speak(f"{stated}, {f'{cue.speaker}, ' * owed}because", words)

    return ask


def settle(odds: Mapping[str, float], held: str | None, member: Member) -> dict[str, object]:
    """The position that it now takes, given the one that it held."""
    return probes.settle(odds, held, _SURE_ENOUGH[persona_of(member).openness])


async def odds_of(interview: Interview, question: Question, after: str = "") -> dict[str, float]:
    """A form's options yes and no are read as those words, not as letters."""
    if not spells_yes_and_no(question.options):
        return await probes.odds_of(interview, question, after)
    shares = await interview.lean(after, [option.capitalize() for option in question.options])
    return {option: shares[option.capitalize()] for option in question.options}


def _in_words(position: str, question: Question) -> str:
    if spells_yes_and_no(question.options):
        return position.capitalize()
    return probes.in_words(position, question)
