"""Gathers what was said in the chamber, and has it tallied."""

from collections.abc import Collection, Sequence

from moot.core.adaptive import Rule, calibrated_rule, plain_rule
from moot.core.events import BallotCast, MemberFailed, Move, QuoteChecked, RunStarted, StatementMade
from moot.core.history import of_type
from moot.core.personas import IN_CHARACTER
from moot.core.question import CONDITIONAL
from moot.core.statement import Statement
from moot.core.tally import tally
from moot.core.verdict import Journey, Objection, Verdict, View
from moot.engine.chamber import Chamber

_LEAVES_ANSWER_STANDING = ("rank", "sub_point")


async def count(
    chamber: Chamber,
    detail: str = "",
    *,
    beliefs: Sequence[Statement] | None = None,
    lost: Collection[str] = (),
) -> Verdict:
    """The verdict that the members' last statements and ballots come to, short of its write-up.

    `beliefs` are the statements that count, if not all do. `lost` members have no final vote.
    """
    said: dict[str, list[Statement]] = {}
    for statement in chamber.statements if beliefs is None else beliefs:
        said.setdefault(statement.speaker, []).append(statement)
    latest = [statements[-1] for statements in said.values()]
    ballots = [event.ballot for event in of_type(BallotCast, chamber.events)]
    raised = [(s.speaker, s.objection) for s in latest] + [(b.member, b.objection) for b in ballots]
    # One objection for each member: its latest.
    objections = {member: Objection(member=member, text=text) for member, text in raised if text}
    if chamber.question.kind == "open":
        # Here the ballot is the member's vote.
        lost = {*lost, *(f.member for f in chamber.failures if f.stage == "rank")}
    verdict = tally(
        chamber.question,
        chamber.panel.weights,
        chamber.settings,
        [_journey(chamber, statements) for statements in said.values()],
        ballots=ballots,
        objections=list(objections.values()),
        lost=lost,
        same_terms=await _same_terms(chamber, [s for s in latest if s.speaker not in lost]),
        out_of_budget=chamber.out_of_budget,
        unasked=unasked(chamber) if chamber.settings.protocol == "auto" else (),
        rule=rule_of(chamber.start) if chamber.start.calibration else None,
    )
    if chamber.settings.protocol in IN_CHARACTER:
        # Invented people have views, and no answer to be right about.
        verdict = verdict.model_copy(update={"confidence": None})
    quotes = tuple(event.quote for event in of_type(QuoteChecked, chamber.events))
    return verdict.model_copy(
        update={"stop_detail": verdict.stop_detail or detail, "quotes": quotes}
    )


def rule_of(start: RunStarted) -> Rule:
    """How the run's blind answers are weighed."""
    if not start.calibration:
        return plain_rule(start.panel.weights, start.settings)
    seats, adaptive = list(start.panel.weights), start.settings.protocol == "auto"
    return calibrated_rule(start.calibration, seats, start.settings, adaptive=adaptive)


def unasked(chamber: Chamber) -> list[str]:
    heard = {s.speaker for s in chamber.statements} | {f.member for f in chamber.failures}
    return [member.name for member in chamber.panel.members if member.name not in heard]


def _journey(chamber: Chamber, said: Sequence[Statement]) -> Journey:
    member = said[0].speaker
    moves = [
        move
        for move in of_type(Move, chamber.events)
        if move.member == member and move.moved and move.turn >= said[0].turn
    ]
    cause = moves[-1].persuaded_by if moves else None
    stale = False
    for event in chamber.events:
        if isinstance(event, StatementMade) and event.statement.speaker == member:
            stale = False
        elif isinstance(event, MemberFailed) and event.failure.member == member:
            stale = stale or event.failure.stage not in _LEAVES_ANSWER_STANDING
    return Journey(
        first=_view(said[0]),
        final=_view(said[-1]),
        moved=bool(moves),
        persuaded_by=chamber.claims[cause].text if cause else None,
        followed_crowd=any(move.followed_crowd for move in moves),
        stale=stale,
    )


def _view(statement: Statement) -> View:
    return View(
        member=statement.speaker,
        position=statement.position,
        confidence=statement.confidence,
        text=statement.text,
    )


async def _same_terms(chamber: Chamber, latest: Sequence[Statement]) -> list[str]:
    """The heaviest group of CONDITIONAL voters whose terms match those of one of them."""
    terms = {s.speaker: s.conditions or s.text for s in latest if s.position == CONDITIONAL}
    groups = [
        [member for member in terms if await chamber.same_point(*sorted((anchor, terms[member])))]
        for anchor in terms.values()
    ]
    weights = chamber.panel.weights
    return max(groups, key=lambda group: sum(weights[member] for member in group), default=[])
