"""What a moderator would have made of a finished talk."""

from collections.abc import Sequence
from itertools import groupby

from pydantic import SerializeAsAny

from moot.core.base import Record, Text
from moot.core.reading import Concession, Unit
from moot.core.signals import Consensus, Dissent, Signal, StanceChange
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript
from moot.judges.base import Judge
from moot.moderator.dissent import close_dissents
from moot.moderator.ruling import MONITORS, Monitor
from moot.moderator.talk import Talk, Turn, hear, question_for

_CHANCES_TO_ANSWER = 2


class AuditedTurn(Record):
    """None means that the judge could not tell."""

    turn: int
    speaker: Text
    stance: Text | None
    novelty: float | None
    repeats: bool | None
    agrees: bool | None
    concedes: bool | None
    meta: bool | None
    answers: tuple[int, ...] | None
    restates: tuple[int, ...]
    """The earlier turns whose points it makes again."""
    ignored: bool
    """It made a new point that nobody else answered or repeated, given the chance."""
    new_points: tuple[Text, ...]
    concessions: tuple[Concession, ...]
    units: tuple[Unit, ...]
    words: int
    failure: Text | None


class StoppingPoint(Record):
    turn: int
    kind: str
    reason: Text
    words_saved: int
    share_saved: float
    points_lost: int
    """New points that were made after it."""


class Audit(Record):
    id: Text | int
    question: Text | None
    judge: str
    turns: tuple[AuditedTurn, ...]
    signals: tuple[SerializeAsAny[Signal], ...]
    """Dissent, stagnation and meta-debate. A dissent stands at its own turn, as it ended."""
    stance_changes: tuple[StanceChange, ...]
    dissent_assessed: bool
    could_have_stopped: StoppingPoint | None
    notes: tuple[Text, ...]


async def audit_talk(
    talk: Talk, judge: Judge, thresholds: Thresholds, monitors: Sequence[Monitor] = MONITORS
) -> Audit:
    question = question_for(talk.question, talk.options, (turn.position for turn in talk.turns))
    transcript = Transcript(question, dict.fromkeys(turn.speaker for turn in talk.turns))
    steps = _steps(talk.turns)
    stop = None
    for step in steps:
        last = step is steps[-1]
        ruling = await hear(step, transcript, judge, thresholds, monitors, last=last)
        if stop is None and ruling.stop and not transcript.open_dissents:
            stop = ruling.cause
    close_dissents(transcript)
    return summarise(transcript, talk, judge.name, stop)


def summarise(transcript: Transcript, talk: Talk, judge: str, stop: Signal | None) -> Audit:
    taken_up = _taken_up(transcript)
    turns = tuple(_turn(entry, transcript, taken_up) for entry in transcript.entries)
    notes = list(talk.notes)
    if not talk.question:
        notes.append("No question was given, so points on one topic may be taken for repeats.")
    if not transcript.positions:
        notes.append("Dissent was not assessed: no turn has a position.")
    if unread := [turn for turn in turns if turn.failure]:
        notes.append(f"{len(unread)} of {len(turns)} turns were not read. {unread[0].failure}")
    return Audit(
        id=talk.id,
        question=talk.question,
        judge=judge,
        turns=turns,
        signals=_signals(transcript),
        stance_changes=tuple(each for each in transcript.signals if isinstance(each, StanceChange)),
        dissent_assessed=bool(transcript.positions),
        could_have_stopped=_stopping_point(stop, turns) if stop else None,
        notes=tuple(notes),
    )


def _steps(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Parallel rounds, and single turns. A speaker who speaks again in a round starts another."""
    steps: list[list[Turn]] = []
    for number, group in groupby(turns, key=lambda turn: turn.round):
        speakers: set[str] = set()
        for turn in group:
            if number is None or not speakers or turn.speaker in speakers:
                steps.append([])
                speakers.clear()
            steps[-1].append(turn)
            speakers.add(turn.speaker)
    return steps


def _restated_turns(entry: Entry, transcript: Transcript) -> set[int]:
    claims = (point.restates for point in entry.reading.points or ())
    return {transcript.source(claim).turn for claim in claims if claim is not None}


def _taken_up(transcript: Transcript) -> set[int]:
    return {
        turn
        for entry in transcript.entries
        for turn in (*(entry.reading.answered_turns or ()), *_restated_turns(entry, transcript))
        if transcript.at(turn).speaker != entry.speaker
    }


def _turn(entry: Entry, transcript: Transcript, taken_up: set[int]) -> AuditedTurn:
    reading = entry.reading
    had_chance = transcript.steps_since(entry.turn) >= _CHANCES_TO_ANSWER and transcript.seats > 1
    return AuditedTurn(
        turn=entry.turn,
        speaker=entry.speaker,
        stance=reading.stance,
        novelty=reading.novelty,
        repeats=reading.repeats,
        agrees=reading.agrees,
        concedes=reading.concedes,
        meta=reading.meta,
        answers=reading.answered_turns,
        restates=tuple(sorted(_restated_turns(entry, transcript))),
        ignored=bool(reading.new_points) and had_chance and entry.turn not in taken_up,
        new_points=tuple(point.text for point in reading.new_points),
        concessions=reading.concessions or (),
        units=reading.units,
        words=len(entry.statement.text.split()),
        failure=reading.failure,
    )


def _signals(transcript: Transcript) -> tuple[Signal, ...]:
    dissents = [
        dissent.model_copy(update={"turn": dissent.evidence[0]})
        for dissent in transcript.dissents.values()
    ]
    apart = (Dissent, StanceChange, Consensus)
    others = [signal for signal in transcript.signals if not isinstance(signal, apart)]
    return tuple(sorted([*dissents, *others], key=lambda signal: signal.turn))


def _stopping_point(stop: Signal, turns: Sequence[AuditedTurn]) -> StoppingPoint:
    later = turns[stop.turn + 1 :]
    saved = sum(turn.words for turn in later)
    return StoppingPoint(
        turn=stop.turn,
        kind=stop.kind,
        reason=stop.in_words,
        words_saved=saved,
        share_saved=round(saved / max(1, sum(turn.words for turn in turns)), 4),
        points_lost=sum(len(turn.new_points) for turn in later),
    )
