"""A finished run's journal, cut into the talks and the steps in which it was held."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moot.core.errors import InputError
from moot.core.evaluations import EVALUATION
from moot.core.events import (
    CallFinished,
    Event,
    JuryPolled,
    MemberFailed,
    QuestionTakenUp,
    QuoteChecked,
    RunFinished,
    StageStarted,
    StatementMade,
    StatementRead,
    TurnTaken,
)
from moot.core.findings import verified_claims
from moot.core.history import of_type, start_of, verdict_of
from moot.core.question import Question
from moot.core.transcript import Transcript
from moot.core.verdict import Verdict
from moot.protocols.roundtable.table import TableState

_STEPS = ("opening", "discussion", "debate", "reflect")
# Calls that are made however early the talk ends.
_CLOSING = ("closing", "rank", "write_up")


@dataclass
class Step:
    """One round or one turn, with all that it led to. A turn that failed has no statement."""

    stage: str
    events: list[Event] = field(default_factory=list)


@dataclass
class RecordedTalk:
    question: Question
    documents: bool
    events: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def enter(self, step: Step, transcript: Transcript) -> int:
        """Append a step's statements, as they were read at the time. Returns how many."""
        said = {e.statement.turn: e.statement for e in of_type(StatementMade, step.events)}
        quotes = [event.quote for event in of_type(QuoteChecked, step.events)]
        readings = of_type(StatementRead, step.events)
        for read in readings:
            verified = verified_claims(quotes, read.turn) if self.documents else None
            transcript.append(said[read.turn], read.reading, verified)
        return len(readings)

    def seat(self, step: Step, table: TableState) -> bool:
        """Bring a table up to date with a step. Returns whether anybody spoke in it."""
        for taken in of_type(TurnTaken, step.events):
            table.take(taken)
        for event in of_type(MemberFailed, step.events):
            if event.failure.stage == "discussion":
                table.failures_running[event.failure.member] += 1
        return bool(self.enter(step, table.transcript))

    def calls_after(self, steps: int) -> list[CallFinished]:
        """The calls that a talk of only so many steps would not have made."""
        polls = [event.poll for event in of_type(JuryPolled, self.events)]
        last_ballot = ("ballot", len(polls)) if polls and polls[-1].moment == "after" else None
        return [
            call
            for step in self.steps[steps:]
            for call in of_type(CallFinished, step.events)
            if call.key.stage not in _CLOSING and (call.key.stage, call.key.round) != last_ballot
        ]


def talks_in(events: Sequence[Event]) -> list[RecordedTalk]:
    """One for each question that the run reached."""
    first = start_of(events).question
    talks = [RecordedTalk(first, bool(first.documents))]
    for event in events:
        if isinstance(event, QuestionTakenUp):
            talks.append(RecordedTalk(first.then[event.number - 2], bool(first.documents)))
        talk = talks[-1]
        talk.events.append(event)
        if isinstance(event, StageStarted) and event.stage in _STEPS:
            talk.steps.append(Step(event.stage))
        if talk.steps:
            talk.steps[-1].events.append(event)
    return talks


def panels_verdict(events: Sequence[Event]) -> Verdict:
    """What the panel itself came to, whatever a person decided later. Refuses a run with none."""
    now = verdict_of(events)
    if not now.finished:
        raise InputError(f"Run {now.run_id} has not ended. Finish it: moot resume {now.run_id}")
    if now.status == "cancelled":
        raise InputError(f"Run {now.run_id} was cancelled. Finish it: moot resume {now.run_id}")
    if now.status == "failed":
        raise InputError(f"Run {now.run_id} failed, so it has no verdict. {now.stop_detail}")
    if now.study:
        raise InputError(
            f"Run {now.run_id} is a study, which has rates and no one verdict. "
            f"Name one of its juries, such as {now.study.versions[0].trials[0].run_id}."
        )
    if now.protocol == "interview":
        raise InputError(
            f"Run {now.run_id} is an interview with one person. Name the talk itself: {now.parent}"
        )
    if now.protocol == EVALUATION:
        raise InputError(
            f"Run {now.run_id} holds an evaluation's answers, and has no one verdict. "
            "Name another run. To list them: moot runs"
        )
    if not now.members:
        raise InputError(f"Run {now.run_id} ({now.protocol}) holds no members' answers to count.")
    return of_type(RunFinished, events)[-1].verdict
