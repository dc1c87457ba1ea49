"""Gathers what was said in the chamber, and has it tallied."""

from collections.abc import Collection

from moot.core.events import BallotCast, MemberReflected
from moot.core.history import of_type
from moot.core.question import CONDITIONAL
from moot.core.statement import Statement
from moot.core.tally import tally
from moot.core.verdict import Journey, Objection, Verdict, View
from moot.engine.chamber import Chamber


async def count(chamber: Chamber, detail: str = "", lost: Collection[str] = ()) -> Verdict:
    """The verdict that the members' last statements and ballots come to, short of its write-up."""
    ballots = [event.ballot for event in of_type(BallotCast, chamber.events)]
    raised = [(s.speaker, s.objection) for s in chamber.latest.values()]
    raised += [(ballot.member, ballot.objection) for ballot in ballots]
    # One objection for each member: its latest.
    objections = {member: Objection(member=member, text=text) for member, text in raised if text}
    if chamber.question.kind == "open":
        # Here the ballot is the member's vote.
        lost = {*lost, *(f.member for f in chamber.failures if f.stage == "rank")}
    verdict = tally(
        chamber.question,
        chamber.panel.weights,
        chamber.settings,
        [_journey(chamber, member.name) for member in chamber.present],
        ballots=ballots,
        objections=list(objections.values()),
        lost=lost,
        same_terms=await _same_terms(chamber, lost),
        out_of_budget=chamber.out_of_budget,
    )
    return verdict.model_copy(update={"stop_detail": verdict.stop_detail or detail})


def _journey(chamber: Chamber, member: str) -> Journey:
    said = [statement for statement in chamber.statements if statement.speaker == member]
    first, final = said[0], said[-1]
    moves = [e for e in of_type(MemberReflected, chamber.events) if e.member == member and e.moved]
    cause = moves[-1].persuaded_by if moves else None
    return Journey(
        first=_view(first),
        final=_view(final),
        moved=bool(moves),
        persuaded_by=chamber.claims[cause].text if cause else None,
        followed_crowd=any(move.followed_crowd for move in moves),
        stale=any(f.member == member and f.round > (final.round or 0) for f in chamber.failures),
    )


def _view(statement: Statement) -> View:
    return View(
        member=statement.speaker,
        position=statement.position,
        confidence=statement.confidence,
        text=statement.text,
    )


async def _same_terms(chamber: Chamber, lost: Collection[str]) -> list[str]:
    """The heaviest group of CONDITIONAL voters whose terms match those of one of them."""
    terms = {
        member: statement.conditions or statement.text
        for member, statement in chamber.latest.items()
        if statement.position == CONDITIONAL and member not in lost
    }
    groups = [
        [member for member in terms if await chamber.same_point(*sorted((anchor, terms[member])))]
        for anchor in terms.values()
    ]
    weights = chamber.panel.weights
    return max(groups, key=lambda group: sum(weights[member] for member in group), default=[])
