"""A discussion that Moot did not hold, and a moderator that follows it."""

from collections.abc import Iterable, Sequence

from pydantic import Field

from moot.core.base import Record, Text
from moot.core.question import STANCES, Question
from moot.core.statement import Statement
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript, side_of
from moot.judges.base import Judge, own_account, read_round
from moot.moderator.ruling import MONITORS, Monitor, Ruling, moderate

_NO_QUESTION = "…"
_MAX_OPTIONS = 26


class Turn(Record):
    speaker: Text = Field(min_length=1)
    text: Text
    position: Text | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    objection: Text | None = None
    round: int | None = None
    """Shared by neighbouring turns that were made in parallel."""


class Talk(Record):
    id: Text | int
    question: Text | None = None
    options: tuple[Text, ...] = ()
    turns: tuple[Turn, ...]
    notes: tuple[Text, ...] = ()
    """What its reader left out or had to assume."""


def question_for(
    text: str | None, options: Sequence[str] = (), positions: Iterable[str | None] = ()
) -> Question:
    """A choice among the options, or else among the positions in use; otherwise a motion."""
    text = text if text and text.strip() else _NO_QUESTION
    used = {side: given for given in positions if given and (side := side_of(given))}
    if not options and 2 <= len(used) <= _MAX_OPTIONS and used.keys() - map(side_of, STANCES):
        options = list(used.values())
    return Question(text=text, kind="choice" if options else "motion", options=tuple(options))


async def hear(
    turns: Sequence[Turn],
    transcript: Transcript,
    judge: Judge,
    thresholds: Thresholds,
    monitors: Sequence[Monitor] = MONITORS,
    *,
    last: bool = False,
) -> Ruling:
    """Read one turn, or several made in parallel, add them to the transcript, and rule."""
    statements: list[Statement] = []
    for turn in turns:
        numbered = sum(len(statement.claims) for statement in statements)
        statements.append(
            Statement(
                turn=len(transcript) + len(statements),
                speaker=turn.speaker,
                text=turn.text,
                round=len(transcript.steps) if len(turns) > 1 else None,
                position=turn.position,
                confidence=turn.confidence,
                objection=turn.objection,
                claims=transcript.number_claims(turn.text, thresholds.judge_key_points, numbered),
            )
        )
    spoken = [statement for statement in statements if statement.text.strip()]
    readings = iter(await read_round(judge, spoken, transcript))
    # Silence is an abstention. It is not agreement, and not a sign that the talk has run dry.
    read = [
        next(readings)
        if statement.text.strip()
        else own_account(judge.name, statement, transcript, "The turn is empty.")
        for statement in statements
    ]
    for statement, reading in zip(statements, read, strict=True):
        transcript.append(statement, reading)
    return moderate(transcript, thresholds, monitors, last=last)
