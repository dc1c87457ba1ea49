"""The fields that members' replies are made of."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.core import answers
from moot.core.objections import hinted_objection
from moot.core.question import Question
from moot.core.schemas import (
    INTEGER,
    NUMBER,
    STRING,
    array,
    can_enumerate,
    nullable,
    object_schema,
    one_of,
)
from moot.core.settings import Settings
from moot.core.statement import Claim
from moot.engine.forms import Field, Probe
from moot.engine.speech import Point, Speech
from moot.protocols import probes

CONFIDENCE = Field(
    "confidence",
    NUMBER,
    "How likely it is that you are right, from 0 to 1.",
    answers.read_confidence,
)
CONDITIONS = Field(
    "conditions",
    nullable(STRING),
    "Your terms, in one sentence, if you are CONDITIONAL. Otherwise null.",
    answers.read_remark,
)
JUSTIFICATION = Field(
    "justification",
    STRING,
    "Why you changed your mind or kept it, in a sentence or two.",
    answers.read_remark,
)
EXPLANATION = Field(
    "justification",
    nullable(STRING),
    "Why your position changed. null if it did not.",
    answers.read_remark,
)
OBJECTION = Field(
    "objection",
    nullable(STRING),
    "null, unless acting on the panel's likely answer would do serious harm and a person must "
    "look first. Then say why. Plain disagreement is not an objection.",
    answers.read_objection,
)


def text(hint: str, probe: Probe | None = None) -> Field:
    return Field(
        "text", STRING, hint, answers.read_text, required=True, probe=probe or probes.speak()
    )


def word(
    name: str, words: Sequence[str], hint: str, probe: Probe, *, required: bool = True
) -> Field:
    return Field(
        name, one_of(words), hint, lambda value: answers.read_word(value, words), required, probe
    )


def position(question: Question) -> Field:
    if question.kind == "number":
        schema, hint = NUMBER, "Your estimate, as one plain number."
    elif question.kind == "motion":
        schema = one_of(question.positions)
        hint = "FOR, AGAINST, CONDITIONAL (for, but only on your terms) or NEUTRAL."
    elif can_enumerate(question.options):
        schema, hint = one_of(question.options), "The option that you choose, exactly as written."
    else:
        schema, hint = one_of(list(question.lettered)), "The letter of the option that you choose."
    return Field(
        "position",
        schema,
        hint,
        lambda value: answers.read_position(value, question),
        required=True,
        probe=probes.number if question.kind == "number" else None,
    )


def answer(question: Question, hint: str, probe: Probe | None = None) -> list[Field]:
    """Prose and, unless the question is open, the position that it comes to."""
    prose = text(hint, probe or probes.answer(question))
    if question.kind == "open":
        return [prose]
    terms = [CONDITIONS] if question.kind == "motion" else []
    return [prose, position(question), *terms, CONFIDENCE]


def claims(question: Question) -> Field:
    evidence = "a fact, figure or source"
    if question.documents:
        evidence = "a quotation from the documents, word for word and with nothing added"
    return Field(
        "claims",
        array(object_schema({"text": STRING, "evidence": nullable(STRING)})),
        "Your main claims, three at most. Each has `text`, one sentence, and `evidence`: "
        f"{evidence}, or null.",
        _read_claims,
        probe=probes.cited_claims if question.documents else None,
    )


def _read_claims(value: object) -> list[Point]:
    """What is not a claim is passed over: the prose then stands in for the list."""
    points = []
    for item in value if isinstance(value, list) else ():
        given = item if isinstance(item, dict) else {"text": item}
        text, evidence = given.get("text") or given.get("claim"), given.get("evidence")
        if isinstance(text, str) and text.strip():
            offered = answers.read_remark(evidence) if isinstance(evidence, str) else None
            points.append(Point(text.strip(), offered))
    return points


def replies_to(ids: Sequence[int]) -> Field:
    return Field(
        "replies_to",
        array(INTEGER),
        "The numbers of the claims that your statement answers.",
        lambda value: answers.read_ids(value, ids),
    )


def persuaded_by(claims: Sequence[tuple[str | None, Claim]]) -> Field:
    """Names one of the claims put to the member, each given with its author's position."""
    ids = [claim.id for _, claim in claims]
    return Field(
        "persuaded_by",
        nullable(INTEGER),
        "The number of the claim that changed your mind, or null if none did.",
        lambda value: next(iter(answers.read_ids(value, ids)), None),
        probe=probes.taken_up(claims),
    )


def objection_in(given: Mapping[str, Any], settings: Settings) -> str | None:
    """The typed objection. Only a reply without that field is searched for a hint of one."""
    if "objection" in given or not settings.objection_hints:
        return given.get("objection")
    return hinted_objection(f"{given.get('text', '')}\n{given.get('justification') or ''}")


def speech(settings: Settings, /, **given: Any) -> Speech:
    given["objection"] = objection_in(given, settings)
    return Speech(**given)
