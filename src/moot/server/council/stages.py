"""A run's events as llm-council's stages."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from moot.core.events import BallotCast, Event, MemberFailed, MemberReflected, StatementMade
from moot.core.history import of_type, start_of
from moot.core.panel import Member, without_address
from moot.core.verdict import Verdict
from moot.core.voting import Ballot, rank_answers
from moot.server.council.shapes import (
    Answer,
    CouncilReply,
    DelphiReply,
    MeanRank,
    Metadata,
    Reflection,
    Review,
    Synthesis,
)
from moot.server.replies import reply_text

_LABELS = re.compile(
    r"\b[Rr]esponse [A-Z]\b|\b[Rr]esponses [A-Z]\b(?:(?:,| and|, and| or|, or| &) [A-Z]\b)*"
)
_LETTER = re.compile(r"\b[A-Z]\b")


class Stages:
    """The stages as far as these events go."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self._start = start_of(events)
        self._statements = [event.statement for event in of_type(StatementMade, events)]
        self._first = {s.speaker: s for s in self._statements if s.stage == "answer"}
        self._ballots = [event.ballot for event in of_type(BallotCast, events)]
        self._models = _model_names(self._start.panel.members)
        self._letters = dict(zip(self._first, ascii_uppercase, strict=False))
        self.is_delphi = self._start.settings.protocol == "delphi"

    def answers(self) -> list[Answer]:
        return [Answer(model=self._models[n], response=s.text) for n, s in self._first.items()]

    def reflections(self) -> list[Reflection]:
        """Each member's first answer beside its last. One who failed to reflect is left out."""
        latest = {statement.speaker: statement for statement in self._statements}
        telling: dict[str, MemberReflected] = {}
        for move in of_type(MemberReflected, self._events):
            earlier = telling.get(move.member)
            if not earlier or earlier.decision == "AFFIRM" or move.decision == "REVISE":
                telling[move.member] = move
        return [
            Reflection(
                member_id=name,
                model=self._models[name],
                round1_response=first.text,
                round2_response=latest[name].text,
                decision=telling[name].decision,
                revision_reason=telling[name].justification or "",
                has_material_disagreement=latest[name].objection is not None,
            )
            for name, first in self._first.items()
            if name in telling
        ]

    def reviews(self) -> list[Review]:
        return [
            Review(
                model=self._models[ballot.member],
                ranking=self._relabelled(ballot),
                parsed_ranking=[self._label(author) for author in ballot.ranking],
            )
            for ballot in self._ballots
        ]

    def metadata(self) -> Metadata:
        places = rank_answers(list(self._first), self._ballots, self._start.panel.weights)
        means = [
            MeanRank(
                model=self._models[place.member],
                average_rank=round(place.mean_rank, 2),
                rankings_count=place.ballots,
            )
            for place in places
            if place.mean_rank is not None
        ]
        return Metadata(
            label_to_model={self._label(name): self._models[name] for name in self._first},
            aggregate_rankings=sorted(means, key=lambda mean: mean.average_rank),
            run_id=self._start.run_id,
            failures=[event.failure for event in of_type(MemberFailed, self._events)],
        )

    def synthesis(self, verdict: Verdict) -> Synthesis:
        chair = self._start.panel.chair
        writers = self._models | {chair.name: _model_of(chair)}
        return Synthesis(
            model=writers.get(verdict.written_by or "", "moot"),
            response=reply_text(verdict),
            needs_human_review=verdict.needs_human_review,
        )

    def reply(self, verdict: Verdict) -> CouncilReply:
        reply = CouncilReply(
            stage1=self.answers(),
            stage2=self.reviews(),
            stage3=self.synthesis(verdict),
            metadata=self.metadata(),
        )
        return DelphiReply(**dict(reply), stage1_5=self.reflections()) if self.is_delphi else reply

    def _label(self, member: str) -> str:
        return f"Response {self._letters[member]}"

    def _relabelled(self, ballot: Ballot) -> str:
        """Each reader saw its own shuffle, and the client knows only stage 1's order."""
        shared = {label[-1]: self._letters[author] for label, author in ballot.labels.items()}

        def relabel(mention: re.Match[str]) -> str:
            return _LETTER.sub(lambda letter: shared.get(letter[0], "?"), mention[0])

        objection = ballot.objection and f"Objection: {ballot.objection}"
        return _LABELS.sub(relabel, "\n\n".join(filter(None, (ballot.text, objection))))


def _model_of(member: Member) -> str:
    return without_address(member.model).removeprefix("openrouter:")


def _model_names(members: Sequence[Member]) -> dict[str, str]:
    """The client tells seats apart by their models, so seats that share one add their names."""
    models = {member.name: _model_of(member) for member in members}
    seats = Counter(models.values())
    return {name: f"{m} ({name})" if seats[m] > 1 else m for name, m in models.items()}
