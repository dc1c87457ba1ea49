"""A moderated discussion: each statement is read, the monitors rule, and both become events."""

from collections.abc import Iterable, Mapping, Sequence

from moot.core import events
from moot.core.history import of_type
from moot.core.signals import Consensus, Dissent, MetaDebate, Signal, Stagnation, StanceChange
from moot.core.statement import Claim, Statement
from moot.core.transcript import Entry, Transcript
from moot.engine.chamber import Chamber
from moot.moderator import Ruling, close_dissents, moderate, responsiveness
from moot.protocols.registry import monitors


def demand_to_answer(dissent: Dissent, member: str, round: int) -> events.ModeratorIntervened:
    return events.ModeratorIntervened(
        kind="answer_dissent",
        round=round,
        member=member,
        claims=tuple(claim.id for claim in dissent.points),
        names=dissent.speakers,
        again=member in dissent.lip_service,
    )


class Floor:
    """`assigned` are the members who argue a side that they were given."""

    def __init__(
        self, chamber: Chamber, members: Iterable[str], assigned: Iterable[str] = ()
    ) -> None:
        self.chamber = chamber
        self.transcript = Transcript(chamber.question, members, assigned)
        self.missed: dict[str, tuple[int, ...]] = {}
        """For each member whose last reply scored too low, the claims that it left unanswered."""
        self.unexplained: set[str] = set()
        """Members whose last statement changed position without saying why."""
        self._earlier_dissents = len(of_type(events.DissentDetected, chamber.events))

    @property
    def dissents(self) -> tuple[Dissent, ...]:
        return tuple(map(self._numbered, self.transcript.dissents.values()))

    async def hear(
        self,
        statements: Sequence[Statement],
        put: Mapping[str, Sequence[Claim]] | None = None,
        *,
        last: bool = False,
    ) -> Ruling:
        """Rule on one statement or one parallel round. `put` is what each was asked to answer."""
        if not statements:
            return Ruling((), None)
        await self.chamber.read(statements, self.transcript)
        ruling = moderate(self.transcript, self.chamber.settings, monitors(), last=last)
        changes = {s.turn: s for s in ruling.signals if isinstance(s, StanceChange)}
        for statement in statements:
            entry = self.transcript.at(statement.turn)
            held = entry.speaker not in self.transcript.assigned
            self._report_stance(entry, changes.get(entry.turn) if held else None)
            self._report_answers(entry, (put or {}).get(entry.speaker, ()))
        self._report(ruling.signals)
        return ruling

    def close(self) -> None:
        """Dissents that are still open end as unanswered."""
        for dissent in close_dissents(self.transcript):
            self.chamber.emit(events.DissentUpdated(dissent=self._numbered(dissent)))

    def _numbered(self, dissent: Dissent) -> Dissent:
        """Ids stay unique in a run that holds several discussions."""
        return dissent.model_copy(update={"id": dissent.id + self._earlier_dissents})

    def _report_stance(self, entry: Entry, change: StanceChange | None) -> None:
        before = self.transcript.position_before(entry)
        self.unexplained.discard(entry.speaker)
        if change and not change.explanation:
            self.unexplained.add(entry.speaker)
        self.chamber.emit(
            events.StanceExtracted(
                member=entry.speaker,
                round=entry.statement.round,
                turn=entry.turn,
                previous_position=before.reading.stance if before else None,
                position=entry.reading.stance,
                confidence=entry.reading.confidence,
                core_claim=entry.reading.core_claim,
                moved=change is not None,
                justification=change.explanation if change else entry.statement.justification,
                persuaded_by=change.claim if change else None,
                followed_crowd=change is not None and change.follows_crowd,
            )
        )

    def _report_answers(self, entry: Entry, put: Sequence[Claim]) -> None:
        member, turn, emit = entry.speaker, entry.turn, self.chamber.emit
        for concession in entry.reading.concessions or ():
            emit(events.ConcessionDetected(member=member, turn=turn, concession=concession))
        score = responsiveness(entry, put, self.chamber.settings)
        self.missed[member] = score.missed if score and score.must_answer else ()
        if score:
            emit(
                events.ResponsivenessScored(
                    member=member,
                    turn=turn,
                    round=entry.statement.round or 0,
                    score=score.score,
                    addressed=score.addressed,
                    missed=score.missed,
                    tags=score.tags,
                )
            )

    def _report(self, signals: Iterable[Signal]) -> None:
        emit = self.chamber.emit
        for signal in signals:
            match signal:
                case Dissent() if signal.turn == signal.opened_at:
                    emit(events.DissentDetected(dissent=self._numbered(signal)))
                case Dissent():
                    emit(events.DissentUpdated(dissent=self._numbered(signal)))
                case Stagnation():
                    emit(events.StagnationDetected(signal=signal))
                case MetaDebate():
                    emit(events.MetaDebateDetected(signal=signal))
                case Consensus():
                    emit(events.ConsensusChecked(signal=signal))
                case StanceChange():
                    pass
                case _:
                    emit(events.SignalRaised(signal=signal))
