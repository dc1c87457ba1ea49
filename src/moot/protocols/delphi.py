"""Delphi: a council whose members may revise after reading an anonymous digest of the others."""

from dataclasses import replace
from itertools import combinations
from typing import Any

from moot.core.answers import Unreadable
from moot.core.events import MemberReflected, RunStarted
from moot.core.panel import Member
from moot.core.settings import Settings
from moot.core.statement import Statement
from moot.core.text import conclusion
from moot.core.verdict import Verdict
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Form
from moot.engine.plan import Stage, planned
from moot.engine.speech import Speech
from moot.protocols import council, fields, probes
from moot.protocols.counting import count
from moot.protocols.digest import digest_for
from moot.protocols.opening import answer_alone
from moot.protocols.prompting import PROMPTS
from moot.protocols.ranking import rank
from moot.protocols.write_up import write_up

DECISIONS = ("REVISE", "AFFIRM")


def rounds(settings: Settings) -> range:
    return range(1, (settings.rounds or settings.delphi_rounds) + 1)


def stages(start: RunStarted) -> list[Stage]:
    members, always = start.panel.members, start.settings.delphi_when == "always"
    opening, *ending = council.stages(start)
    reflections = [
        Stage("reflect", members, reads=1 + len(members) / 2, certain=always and round == 1)
        for round in rounds(start.settings)
        if len(members) > 1
    ]
    return [opening, *reflections, *ending]


@planned(stages)
async def delphi(chamber: Chamber) -> Verdict:
    """A council whose members revise or affirm after reading a digest of the others."""
    detail = ""
    with chamber.within_budget():
        await answer_alone(chamber)
        if chamber.settings.delphi_when == "differ" and await all_agree(chamber):
            detail = "The first answers agreed, so there was no reflection."
        else:
            detail = await deliberate(chamber)
        await rank(chamber)
    return await write_up(chamber, await count(chamber, detail))


async def deliberate(chamber: Chamber) -> str:
    """The rounds of reflection. Returns why they ended, if it was because nobody moved."""
    for round in rounds(chamber.settings) if len(chamber.present) > 1 else ():
        if not await reflect(chamber, round):
            return f"Nobody moved in round {round}."
    return ""


async def all_agree(chamber: Chamber) -> bool:
    answers = list(chamber.latest.values())
    for a, b in combinations(answers, 2):
        if a.position != b.position or a.objection or b.objection:
            return False
        # With no position, or a conditional one, it is the words that have to agree.
        said = [s.conditions or conclusion(s.text) for s in (a, b)]
        if a.position in (None, "CONDITIONAL") and not await chamber.same_point(*said):
            return False
    return True


async def reflect(chamber: Chamber, round: int) -> bool:
    """One round of revising or affirming. Returns whether anybody moved."""
    before = chamber.latest
    asks = [_task(chamber, member, before[member.name], round) for member in chamber.present]
    speeches = await chamber.ask("reflect", asks, round)
    anyone_moved = False
    for now in await chamber.record("reflect", speeches, round):
        earlier, revised = before[now.speaker], speeches[now.speaker].decision == "REVISE"
        # What a member did outranks what it says that it did.
        moved = revised if now.position is None else now.position != earlier.position
        anyone_moved |= moved
        chamber.emit(
            MemberReflected(
                member=now.speaker,
                round=round,
                turn=now.turn,
                decision="REVISE" if moved or revised else "AFFIRM",
                confidence=now.confidence,
                moved=moved,
                previous_position=earlier.position,
                position=now.position,
                justification=now.justification,
                persuaded_by=now.persuaded_by if moved else None,
                followed_crowd=moved and now.persuaded_by is None,
            )
        )
    return anyone_moved


def _task(chamber: Chamber, member: Member, own: Statement, round: int) -> Ask[Speech]:
    digest = digest_for(chamber, member, round)
    hint = "REVISE if your answer has changed, AFFIRM if it stands."
    decision = fields.word("decision", DECISIONS, hint, probes.revised(own))
    speak = probes.answer(chamber.question, own.position)
    answer = fields.answer(chamber.question, "Your final response, complete in itself.", speak)
    parts = [
        *(replace(field, required=False) for field in answer),
        decision,
        fields.JUSTIFICATION,
        fields.persuaded_by(digest.claims),
        fields.OBJECTION,
    ]

    def build(**given: Any) -> Speech:
        return _standing(fields.speech(chamber.settings, **{"text": "", **given}), own)

    return Ask(member, PROMPTS["reflect"], Form(parts, build), {"own": own, "digest": digest})


def _standing(speech: Speech, own: Statement) -> Speech:
    """An AFFIRM need not spell the answer out again: "My answer stands" leaves it as it was."""
    if speech.decision == "AFFIRM" and speech.position in (None, own.position):
        restated = len(speech.text) * 2 > len(own.text)
        return replace(
            speech,
            text=speech.text if restated else own.text,
            position=own.position,
            conditions=speech.conditions or own.conditions,
            justification=speech.justification or (None if restated else speech.text or None),
        )
    if not speech.text or (own.position and not speech.position):
        raise Unreadable("a REVISE must give the new answer")
    return speech
