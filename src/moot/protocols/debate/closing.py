"""The closing ballot: private, and free of any assigned side."""

from dataclasses import dataclass
from typing import Any

from moot.core.answers import read_remark
from moot.core.events import RecommendationGiven
from moot.core.findings import Recommendation
from moot.core.panel import Member
from moot.core.schemas import STRING, array, nullable
from moot.core.statement import Statement
from moot.engine.asking import Ask
from moot.engine.forms import Field, Form, Probe
from moot.engine.interview import Interview
from moot.engine.speech import Speech
from moot.protocols import fields, probes
from moot.protocols.debate.person import Wishes
from moot.protocols.debate.sides import beliefs
from moot.protocols.floor import Floor
from moot.protocols.ledger import view_of
from moot.protocols.prompting import PROMPTS
from moot.protocols.reconsidering import move_since

_ACTIONS = ("proceed", "revise", "delay")
_RISKS = 3


@dataclass(frozen=True)
class Closing:
    speech: Speech
    recommendation: Recommendation | None


async def closing_ballot(floor: Floor, wishes: Wishes, *, demand_recommendation: bool) -> None:
    chamber = floor.chamber
    if not chamber.present:
        return
    believed = {statement.speaker: statement for statement in beliefs(floor)}
    asks = [
        _task(floor, m, believed[m.name], wishes, demand_recommendation) for m in chamber.present
    ]
    closings = await chamber.ask("closing", asks)
    speeches = {name: closing.speech for name, closing in closings.items()}
    for now in await chamber.record("closing", speeches):
        chamber.emit(move_since(believed[now.speaker], now))
        if recommendation := closings[now.speaker].recommendation:
            chamber.emit(RecommendationGiven(recommendation=recommendation))


def _task(
    floor: Floor, member: Member, believed: Statement, wishes: Wishes, recommend: bool
) -> Ask[Closing]:
    chamber, view = floor.chamber, view_of(floor, member)
    parts = [
        *fields.answer(
            chamber.question,
            "Your own answer and what decides it, complete in itself.",
            probes.answer(chamber.question, believed.position),
        ),
        fields.persuaded_by(view.claims()),
        fields.EXPLANATION,
        fields.OBJECTION,
    ]
    if recommend:
        parts += [*([_ACTION] if chamber.question.kind == "motion" else []), _REVISION, _RISK_LIST]

    def build(
        action: str | None = None, revision: str | None = None, risks: Any = (), **given: Any
    ) -> Closing:
        speech = fields.speech(chamber.settings, **given)
        recommendation = Recommendation(
            member=member.name,
            action=action or speech.position or speech.text,
            revision=revision,
            risks=risks,
        )
        return Closing(speech, recommendation if recommend else None)

    variables = {
        "view": view,
        "believed": believed,
        "wishes": wishes,
        "assigned": member.name in floor.transcript.assigned,
        "unexplained": member.name in floor.unexplained,
        "recommend": recommend,
    }
    return Ask(member, PROMPTS["closing"], Form(parts, build), variables)


def _goes_on(opening: str) -> Probe:
    return lambda interview: interview.add(opening)


async def _small_action(interview: Interview) -> str:
    return await interview.choose(f"{interview.said['text']} My recommendation is to", _ACTIONS)


def _read_risks(value: object) -> list[str]:
    listed = value if isinstance(value, list) else str(value or "").splitlines()
    return [risk for item in listed if (risk := read_remark(item))][:_RISKS]


_ACTION = fields.word(
    "action", _ACTIONS, "proceed, revise or delay.", _small_action, required=False
)
_REVISION = Field(
    "revision",
    nullable(STRING),
    "Exactly what must be revised, and by when. null if nothing.",
    read_remark,
    probe=_goes_on("What to revise first, and by when, is"),
)
_RISK_LIST = Field(
    "risks",
    array(STRING),
    "The top three risks, each with its mitigation.",
    _read_risks,
    probe=_goes_on("The top risk, and how to reduce it, is"),
)
