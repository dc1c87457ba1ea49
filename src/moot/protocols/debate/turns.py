"""One round: every member argues, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from moot.core.question import AGAINST, FOR, Question
from moot.core.statement import Statement
from moot.engine.asking import Ask
from moot.engine.forms import Form
from moot.engine.interview import Interview
from moot.engine.speech import Speech
from moot.protocols import fields, probes
from moot.protocols.debate.person import Wishes
from moot.protocols.debate.steering import Demands
from moot.protocols.floor import Floor
from moot.protocols.ledger import Line, view_of
from moot.protocols.prompting import PROMPTS


async def argue(
    floor: Floor,
    round: int,
    demands: Mapping[str, Demands],
    assigned: Mapping[str, str],
    wishes: Wishes,
) -> list[Statement]:
    asks = [_task(floor, each, assigned.get(name), wishes) for name, each in demands.items()]
    speeches = await floor.chamber.ask("debate", asks, round)
    return await floor.chamber.record("debate", speeches, round)


def _task(floor: Floor, demands: Demands, side: str | None, wishes: Wishes) -> Ask[Speech]:
    chamber, member = floor.chamber, demands.member
    question, view = chamber.question, view_of(floor, member)
    put = [view.line(claim.id) for claim in demands.claims]

    async def speak(interview: Interview) -> str:
        stated = ""
        if side:
            interview.said["position"], stated = side, probes.in_words(side, question)
        elif question.positions:
            stated = await probes.take_side(
                interview, question, view.own.position if view.own else None
            )
        if opening := _opening(question, demands, put, wishes):
            return await interview.speak(f"{stated}. {opening}" if stated else opening)
        return await interview.speak(f"{stated}, because" if stated else "In short,")

    parts = fields.answer(question, "Your statement to the panel.", speak)
    parts.append(fields.claims(question))
    if view.own:
        parts += [
            fields.replies_to(list(chamber.claims)),
            fields.persuaded_by(view.claims(put)),
            fields.EXPLANATION,
            fields.OBJECTION,
        ]

    def build(**given: Any) -> Speech:
        speech = fields.speech(chamber.settings, **given)
        # An advocate's position is its brief, and its objections are part of the act.
        return replace(speech, position=side, objection=None) if side else speech

    variables = {
        "view": view,
        "side": side,
        "put": put,
        "demands": demands.interventions,
        "wishes": wishes,
    }
    return Ask(member, PROMPTS["debate"], Form(parts, build), variables)


def _opening(question: Question, demands: Demands, put: Sequence[Line], wishes: Wishes) -> str:
    """A small model heeds one demand at most, and best when its first words are given to it."""
    name = demands.member.name
    asked = {m.kind for m in wishes.messages if not m.mentions or name in m.mentions}
    if "say" in asked:
        return "To answer you,"
    if "compare" in asked:
        return "The stronger evidence is"
    if "steelman" in asked or "steelman" in demands.interventions:
        # Told only of "the other side", it argues its own again.
        rival = put[0].position if put else None
        if rival in (FOR, AGAINST) and question.kind == "motion":
            return f"Still, those who say {probes.in_words(rival, question)} would argue that"
        return f"Still, those who prefer {rival or 'another way'} would argue that"
    return f"{put[0].speaker}, your point about" if put else ""
