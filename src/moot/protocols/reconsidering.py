"""A member's second answer: asked, recorded and checked for a cause."""

from dataclasses import dataclass
from functools import partial

from moot.core.events import StanceExtracted
from moot.core.panel import Member
from moot.core.statement import Claim, Statement
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Form
from moot.engine.speech import Speech
from moot.engine.templates import Template
from moot.protocols import fields, probes


@dataclass(frozen=True)
class Peer:
    label: str
    position: str | None
    text: str
    claims: list[Claim]


async def answer_again(
    chamber: Chamber, stage: str, template: Template, round: int = 0
) -> list[Statement]:
    """Each member answers once more. A new position that names no claim follows the crowd.

    The template gets `own`, the member's last statement with a position if it made one, and
    `others`, the latest of the rest: anonymous, shuffled, each with its `label`, `position`,
    `text` and `claims`.
    """
    before = chamber.latest | {s.speaker: s for s in chamber.statements if s.position}
    asks = [_task(chamber, m, before[m.name], template, (stage, round)) for m in chamber.present]
    made = await chamber.record(stage, await chamber.ask(stage, asks, round), round)
    for now in made:
        chamber.emit(move_since(before[now.speaker], now))
    return made


def move_since(before: Statement, now: Statement) -> StanceExtracted:
    """By the member's own account, for a statement that no judge reads."""
    moved = now.position != before.position
    return StanceExtracted(
        member=now.speaker,
        round=now.round,
        turn=now.turn,
        previous_position=before.position,
        position=now.position,
        confidence=now.confidence,
        core_claim=now.claims[0].text if now.claims else None,
        moved=moved,
        justification=now.justification,
        persuaded_by=now.persuaded_by if moved else None,
        followed_crowd=moved and now.persuaded_by is None,
    )


def _task(
    chamber: Chamber, member: Member, own: Statement, template: Template, purpose: object
) -> Ask[Speech]:
    scrub, question = chamber.scrub, chamber.question
    others = [
        Peer(
            label, s.position, scrub(s.text), [Claim(id=c.id, text=scrub(c.text)) for c in s.claims]
        )
        for label, s in chamber.anonymous(member, purpose).items()
    ]
    speak = probes.answer(question, own.position)
    parts = [
        *fields.answer(question, "Your answer and what decides it, complete in itself.", speak),
        fields.persuaded_by([(peer.position, claim) for peer in others for claim in peer.claims]),
        fields.EXPLANATION,
        fields.OBJECTION,
    ]
    form = Form(parts, partial(fields.speech, chamber.settings))
    return Ask(member, template, form, {"own": own, "others": others})
