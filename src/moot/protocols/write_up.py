"""The write-up. It puts the verdict into words, and can't change its status or its tally."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from moot.core.panel import Member
from moot.core.schemas import STRING, array, object_schema
from moot.core.summaries import fallback_options, outcome_sentence, summary
from moot.core.verdict import DecisionOption, Verdict
from moot.engine.asking import Ask
from moot.engine.budget import OutOfBudget
from moot.engine.chamber import Chamber
from moot.engine.forms import Field, Form
from moot.protocols import fields, probes
from moot.protocols.prompting import PROMPTS

T = TypeVar("T")


@dataclass(frozen=True)
class WriteUp:
    text: str
    options: Sequence[DecisionOption] = ()


async def write_up(chamber: Chamber, verdict: Verdict) -> Verdict:
    """By the chair; if it fails, by another member; if none can, by code."""
    if verdict.status == "failed":
        return verdict
    if found := await first_writer(chamber, lambda writer: _task(chamber, writer, verdict)):
        return _finish(chamber, verdict, *found)
    return write_up_by_code(chamber, verdict)


async def first_writer(
    chamber: Chamber, task: Callable[[Member], Ask[T]], round: int = 0
) -> tuple[T, str] | None:
    """What the chair writes, or else the first member who can, with the writer's name."""
    failed = {failure.member for failure in chamber.failures}
    stand_ins = [member for member in chamber.present if member.name not in failed]
    with suppress(OutOfBudget):
        for writer in (chamber.panel.chair, *stand_ins):
            written = await chamber.ask("write_up", [task(writer)], round)
            if writer.name in written:
                return written[writer.name], writer.name
    return None


def write_up_by_code(chamber: Chamber, verdict: Verdict) -> Verdict:
    if verdict.status == "failed":
        return verdict
    text = outcome_sentence(verdict, len(chamber.panel.members))
    if chamber.question.kind == "open" and verdict.answer:
        text = f"{text}\n\n{verdict.answer}"
    return _finish(chamber, verdict, WriteUp(text), "code")


def _finish(chamber: Chamber, verdict: Verdict, written: WriteUp, writer: str) -> Verdict:
    options: Sequence[DecisionOption] = ()
    if verdict.needs_human_review:
        options = written.options or fallback_options(verdict, len(chamber.panel.members))
    return verdict.model_copy(
        update={
            "summary": summary(written.text, verdict.escalations, options),
            "decision_options": tuple(options),
            "written_by": writer,
        }
    )


def _task(chamber: Chamber, writer: Member, verdict: Verdict) -> Ask[WriteUp]:
    parts = [
        fields.text(
            "Your write-up, in Markdown, without the options.", probes.speak(_opening(verdict))
        )
    ]
    if verdict.needs_human_review:
        parts.append(_OPTIONS)
    views = [journey.final for journey in verdict.members]
    chamber.random("write_up").shuffle(views)
    places = {place.member: place for place in verdict.ranking}
    views.sort(key=lambda view: places[view.member].place if places else 0)
    minority = {view.member for view in verdict.minority_report}
    answers = [
        {
            "position": view.position,
            "text": chamber.scrub(view.text),
            "place": places.get(view.member),
            "minority": view.member in minority,
        }
        for view in views
    ]
    variables = {
        "answers": answers,
        "outcome": outcome_sentence(verdict, len(chamber.panel.members)),
        "escalations": [chamber.scrub(escalation.text) for escalation in verdict.escalations],
    }
    return Ask(writer, PROMPTS["write_up"], Form(parts, WriteUp), variables)


def _opening(verdict: Verdict) -> str:
    """Left to itself, a small chair calls any vote unanimous."""
    if any(escalation.cause == "split" for escalation in verdict.escalations):
        return "The members disagree. Some"
    return "Most members" if verdict.minority_report else "The members"


def _read_options(value: object) -> list[DecisionOption]:
    """Two or three complete options, or none, which leaves them to code."""
    try:
        items = value if isinstance(value, list) else []
        options = [DecisionOption.model_validate(item) for item in items]
    except ValueError:
        return []
    complete = [option for option in options if option.title and option.pros and option.cons]
    return complete[:3] if len({option.title for option in complete[:3]}) >= 2 else []


_OPTIONS = Field(
    "options",
    array(object_schema({"title": STRING, "pros": array(STRING), "cons": array(STRING)})),
    "Two or three courses that the person could take, each with a title, pros and cons.",
    _read_options,
)
