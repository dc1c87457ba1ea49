"""What the moderator demands of each member in the next round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot.core.events import Intervention, ModeratorIntervened
from moot.core.panel import Member
from moot.core.signals import Signal, Stagnation, StanceChange
from moot.core.statement import Claim
from moot.core.transcript import Transcript
from moot.moderator import Ruling, claims_to_put, dissent_owed
from moot.moderator.consensus import unsupported_claims
from moot.protocols.floor import Floor, demand_to_answer

_UNSUPPORTED_CLAIMS = 2


@dataclass(frozen=True)
class Demands:
    member: Member
    claims: Sequence[Claim]
    """The opposing claims that it is to answer."""
    interventions: dict[Intervention, ModeratorIntervened]


class Course:
    """Whether a debate goes on, and with what demand of all. It needs only the transcript."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self.for_all: Intervention | None = None
        self._steelman_tried = False

    def weigh(self, ruling: Ruling, stop: Signal | None, *, last: bool) -> Signal | None:
        """The reason to stop, if any. A deadlock first gets one round to state the other side."""
        transcript = self._transcript
        moved = any(isinstance(signal, StanceChange) for signal in ruling.signals)
        opposed = len(transcript.sides) > 1 or transcript.question.kind == "open"
        stuck = opposed and not moved and len(transcript.steps) > 1
        self.for_all = None
        if ruling.refocus:
            self.for_all = "refocus"
        elif stuck and not (self._steelman_tried or last):
            self.for_all, self._steelman_tried = "steelman", True
            return None if isinstance(stop, Stagnation) else stop
        return stop


class Steering(Course):
    def __init__(self, floor: Floor) -> None:
        super().__init__(floor.transcript)
        self._floor = floor

    def demands(self, members: Sequence[Member], round: int) -> dict[str, Demands]:
        shared = [ModeratorIntervened(kind=self.for_all, round=round)] if self.for_all else []
        for intervention in shared:
            self._floor.chamber.emit(intervention)
        return {member.name: self._demands(member, round, shared) for member in members}

    def _demands(self, member: Member, round: int, shared: list[ModeratorIntervened]) -> Demands:
        chamber, missed = self._floor.chamber, self._floor.missed.get(member.name, ())
        claims = claims_to_put(self._floor.transcript, member.name, chamber.settings, missed)
        if chamber.is_small(member):
            claims = claims[: chamber.settings.small_claims_put]
        own = list(self._interventions(member.name, round))
        for intervention in own:
            chamber.emit(intervention)
        return Demands(member, claims, {each.kind: each for each in (*shared, *own)})

    def _interventions(self, member: str, round: int) -> Iterator[ModeratorIntervened]:
        floor = self._floor
        if missed := floor.missed.get(member):
            yield ModeratorIntervened(
                kind="missed_claims", round=round, member=member, claims=missed
            )
        if dissent := dissent_owed(floor.transcript, member, floor.chamber.settings):
            yield demand_to_answer(dissent, member, round)
        if member in floor.unexplained:
            yield ModeratorIntervened(kind="explain_change", round=round, member=member)
        if entry := floor.transcript.latest.get(member):
            bare = tuple(claim.id for claim in unsupported_claims(entry))[:_UNSUPPORTED_CLAIMS]
            if bare:
                yield ModeratorIntervened(
                    kind="give_evidence", round=round, member=member, claims=bare
                )
