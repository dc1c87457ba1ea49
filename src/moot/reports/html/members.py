"""Each member's answers from first to last, and what the others made of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from moot.core.events import Event, MemberFailed, MemberReflected, StatementMade
from moot.core.history import of_type, start_of
from moot.core.panel import Member
from moot.core.statement import Statement
from moot.core.verdict import Failure, Verdict
from moot.core.voting import Place
from moot.reports.html.prose import changes


@dataclass(frozen=True)
class Revision:
    reflection: MemberReflected
    before: Statement
    after: Statement
    cause: str | None
    """The text of the claim that it named."""

    @property
    def marked(self) -> tuple[Markup, Markup] | None:
        return changes(self.before.text, self.after.text)


@dataclass(frozen=True)
class Tab:
    member: Member
    statements: list[Statement]
    revisions: list[Revision]
    failures: list[Failure]
    objections: list[str]
    place: Place | None
    stale: bool


def tabs_of(events: Sequence[Event], verdict: Verdict) -> list[Tab]:
    statements = [event.statement for event in of_type(StatementMade, events)]
    reflections = {event.turn: event for event in of_type(MemberReflected, events)}
    claims = {claim.id: claim.text for each in statements for claim in each.claims}
    failures = [event.failure for event in of_type(MemberFailed, events)]
    places = {place.member: place for place in verdict.ranking}
    stale = {journey.final.member for journey in verdict.members if journey.stale}

    def tab(member: Member) -> Tab:
        own = [each for each in statements if each.speaker == member.name]
        revisions = [
            Revision(reflection, before, after, claims.get(reflection.persuaded_by or 0))
            for before, after in pairwise(own)
            if (reflection := reflections.get(after.turn))
        ]
        return Tab(
            member,
            own,
            revisions,
            failures=[each for each in failures if each.member == member.name],
            objections=[o.text for o in verdict.open_objections if o.member == member.name],
            place=places.get(member.name),
            stale=member.name in stale,
        )

    members = start_of(events).panel.members
    return [tab(member) for member in members if member.name not in verdict.unasked]
