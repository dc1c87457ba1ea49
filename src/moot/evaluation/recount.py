"""Counts a finished run's votes again, by the run's own code, with a seat or a setting changed."""

from collections.abc import Sequence
from math import ceil

from pydantic import Field

from moot.core.base import Record, Text
from moot.core.cases import Answer, answer_in_words
from moot.core.errors import InputError
from moot.core.events import BallotCast, Event, MemberFailed, Remembered, StatementMade
from moot.core.history import of_type, settings_of, start_of
from moot.core.juries import FormAnswer, JuryFindings, fill_form
from moot.core.settings import Settings
from moot.core.statement import Statement
from moot.core.transcript import Transcript
from moot.core.verdict import Status, Verdict
from moot.core.voting import Ballot
from moot.engine.chamber import Chamber
from moot.engine.clerk import same_point_key
from moot.evaluation.replay_record import RecordedTalk, panels_verdict, talks_in
from moot.protocols.counting import count, rule_of
from moot.protocols.jury.deliberation import case_in
from moot.protocols.jury.outcome import left_open
from moot.protocols.roundtable.course import as_finding
from moot.protocols.roundtable.table import TableState, length_of


class Result(Record):
    """The part of a verdict that code decides."""

    status: Status
    answer: Text | int | float | None
    author: Text | None = None
    """Who wrote the answer to an open question."""
    votes: dict[str, int]
    escalations: tuple[Text, ...]
    further: dict[str, Text | None] = Field(default_factory=dict)
    """The answers to a jury's other questions, or to a roundtable's later ones."""
    would_ask: tuple[Text, ...] = ()
    """Seats that `auto` spared and would now have needed. With any, the outcome is unknown."""


def result_of(verdict: Verdict) -> Result:
    further = _other_answers(verdict.jury.form, verdict.jury.sides) if verdict.jury else {}
    for later in verdict.roundtable.discussions[1:] if verdict.roundtable else ():
        further[later.question] = None if later.answer is None else str(later.answer)
    written = verdict.kind == "open" and verdict.answer is not None
    authors = [place.member for place in verdict.ranking]
    authors += [journey.final.member for journey in verdict.members]
    return Result(
        status=verdict.status,
        answer=verdict.answer,
        author=authors[0] if written and authors else None,
        votes=verdict.final_vote,
        escalations=tuple(escalation.text for escalation in verdict.escalations),
        further=further,
    )


class Recount:
    def __init__(self, events: Sequence[Event]) -> None:
        self.verdict = panels_verdict(events)
        self.start, self.settings = start_of(events), settings_of(events)
        self._events, self._talks = events, talks_in(events)
        cut_short = (each.text for each in self.verdict.escalations if each.cause == "budget")
        self._out_of_budget = next(cut_short, None)

    async def check(self) -> Result:
        """The stored result, provided that counting again with nothing changed gives the same."""
        stored, again = result_of(self.verdict), await self.result()
        decided = {"status", "answer", "votes"}
        if again.model_dump(include=decided) != stored.model_dump(include=decided):
            raise InputError(
                f"Run {self.verdict.run_id} can't be counted again: {self.verdict.protocol} "
                "decided it by a rule of its own, or by one that has changed since."
            )
        return stored

    async def result(self, without: str | None = None, settings: Settings | None = None) -> Result:
        """`without` takes a seat off the panel, so it does not count as lost."""
        if self.verdict.jury:
            return self._jury(self.verdict.jury, without)
        settings = settings or self.settings
        if self.verdict.roundtable:
            return await self._roundtable(without, settings)
        # A statement that is neither a first nor a last word, or was no belief, doesn't count.
        views = {
            (view.member, view.position, view.text)
            for journey in self.verdict.members
            for view in (journey.first, journey.final)
        }
        chamber = self._chamber(self._talks[0], without, settings)
        beliefs = [s for s in chamber.statements if (s.speaker, s.position, s.text) in views]
        lost = [failure.member for failure in chamber.failures if failure.stage == "closing"]
        counted = await count(chamber, beliefs=beliefs, lost=lost)
        result = result_of(counted.model_copy(update={"kind": self.verdict.kind}))
        spared = tuple(name for name in self.verdict.unasked if name != without)
        if spared and not self._out_of_budget and _unsettled(chamber, counted, spared):
            return result.model_copy(update={"would_ask": spared})
        return result

    def _jury(self, jury: JuryFindings, without: str | None) -> Result:
        """The rule stays a share of the seats: 5 of 6 becomes 5 of 5, and unanimous stays so."""
        seats = len(self.start.panel.members)
        jurors = seats - (without is not None)
        needed = ceil(jury.needed * jurors / seats)
        cast = jury.polls[-1].ballots if jury.polls[-1].moment == "after" else ()
        ballots = [ballot for ballot in cast if ballot.member != without]
        form = fill_form(case_in(self.start.question), ballots, jurors, needed)
        deciding = next(answer for answer in form if answer.id == jury.sides)
        escalations = [each.text for each in left_open(form, needed)]
        return Result(
            status="needs_human" if escalations or self._out_of_budget else "decided",
            answer=_in_words(deciding.answer),
            votes=deciding.votes,
            escalations=tuple([self._out_of_budget] if self._out_of_budget else escalations),
            further=_other_answers(form, jury.sides),
        )

    async def _roundtable(self, without: str | None, settings: Settings) -> Result:
        """As in the run, the answer is that to the first question, and trouble on any counts."""
        verdicts, members = [], self.start.panel.members
        for talk in self._talks:
            table = TableState(
                members, Transcript(talk.question), length_of(settings, len(members))
            )
            for step in talk.steps:
                talk.seat(step, table)
            lost = [member.name for member in members if member not in table.seated]
            counted = as_finding(await count(self._chamber(talk, without, settings), lost=lost))
            no_vote = {"answer": None} if talk.question.kind == "open" and without else {}
            verdicts.append(counted.model_copy(update=no_vote))
        trouble = [each.text for verdict in verdicts for each in verdict.escalations]
        trouble += [verdict.stop_detail for verdict in verdicts if verdict.status == "failed"]
        return Result(
            status="needs_human" if trouble else "decided",
            answer=verdicts[0].answer,
            votes=verdicts[0].final_vote,
            escalations=tuple(dict.fromkeys(trouble)),
            further={
                talk.question.text: None if verdict.answer is None else str(verdict.answer)
                for talk, verdict in zip(self._talks[1:], verdicts[1:], strict=True)
                if verdict.status != "failed"
            },
        )

    def _chamber(self, talk: RecordedTalk, without: str | None, settings: Settings) -> Chamber:
        return _Adjourned(self._events, talk, without, settings, self._out_of_budget)


class _Adjourned(Chamber):
    """A chamber as a talk left it, less one member. It can be counted, and can ask nobody."""

    def __init__(
        self,
        run: Sequence[Event],
        talk: RecordedTalk,
        without: str | None,
        settings: Settings,
        out_of_budget: str | None,
    ) -> None:
        start = start_of(run)
        members = tuple(member for member in start.panel.members if member.name != without)
        self.panel = start.panel.model_copy(update={"members": members})
        # A calibration is of the whole panel, so under one a member can only abstain.
        sitting = start.panel if start.calibration else self.panel
        self.start = start.model_copy(update={"panel": sitting, "settings": settings})
        self.question, self.settings, self.out_of_budget = talk.question, settings, out_of_budget
        said = [event.statement for event in of_type(StatementMade, run)]
        self.claims = {claim.id: claim for statement in said for claim in statement.claims}
        self._left = [kept for event in talk.events if (kept := _without(event, without))]
        self.statements: list[Statement] = [e.statement for e in of_type(StatementMade, self._left)]
        self._remembered = {event.name: event.value for event in of_type(Remembered, run)}

    @property
    def events(self) -> Sequence[Event]:
        return self._left

    async def same_point(self, a: str, b: str) -> bool:
        """The run compared every pair of terms, and kept what its judge said."""
        return a == b or bool(self._remembered.get(same_point_key(a, b)))


def _unsettled(chamber: Chamber, counted: Verdict, spared: Sequence[str]) -> bool:
    votes = {name: None for name in chamber.start.panel.weights if name not in spared}
    said = {journey.first.member: journey.first.position for journey in counted.members}
    split = any(escalation.cause == "split" for escalation in counted.escalations)
    return split or bool(rule_of(chamber.start).next_members(votes | said))


def _without(event: Event, name: str | None) -> Event | None:
    match event:
        case StatementMade() if event.statement.speaker == name:
            return None
        case MemberFailed() if event.failure.member == name:
            return None
        case BallotCast() if event.ballot.member == name:
            return None
        case BallotCast():
            return BallotCast(ballot=_struck_from(event.ballot, name))
    return event


def _struck_from(ballot: Ballot, name: str | None) -> Ballot:
    return ballot.model_copy(
        update={
            "ranking": tuple(author for author in ballot.ranking if author != name),
            "unacceptable": tuple(author for author in ballot.unacceptable if author != name),
            "labels": {label: author for label, author in ballot.labels.items() if author != name},
        }
    )


def _other_answers(form: Sequence[FormAnswer], sides: str) -> dict[str, str | None]:
    return {each.text: _in_words(each.answer) for each in form if each.id != sides}


def _in_words(answer: Answer | None) -> str | None:
    return None if answer is None else answer_in_words(answer)
