"""A run's events, told one by one."""

from collections.abc import Sequence

from moot.core.events import (
    BallotCast,
    Event,
    MemberFailed,
    MemberReflected,
    Notice,
    RunResumed,
    RunStarted,
    StageStarted,
    StatementMade,
)
from moot.core.history import verdict_of
from moot.core.panel import Member
from moot.core.statement import Statement
from moot.core.text import shorten
from moot.core.voting import Ballot
from moot.reports.blocks import Block, Bullets, Heading, Paragraph, Quotation
from moot.reports.moderation import narrate_moderation
from moot.reports.table import narrate_table
from moot.reports.verdict import verdict_blocks
from moot.reports.wording import stage_title

_CLAIM_START = 50


def narrate(event: Event) -> list[Block]:
    match event:
        case RunStarted(panel=panel, settings=settings):
            seats = [] if event.study else list(map(_seat, (*panel.members, panel.chair)))
            title = f"Run {event.run_id}: {settings.protocol}, seed {settings.seed}"
            return [Paragraph(title, "quiet"), *([Bullets(seats)] if seats else [])]
        case RunResumed():
            return [Paragraph(f"Resuming run {event.run_id}.", "quiet")]
        case Notice():
            return [Paragraph(event.text, "quiet")]
        case StageStarted(stage="discussion"):
            return []  # Each turn is a stage, and its statement has a heading already.
        case StageStarted():
            return [Heading(stage_title(event.stage, event.round))]
        case MemberFailed(failure=failure):
            return [Paragraph(f"{failure.member} abstains. {failure.error}", "warning")]
        case StatementMade(statement=statement):
            return _statement(statement)
        case MemberReflected():
            told = f"{event.decision}: {event.sentence} {event.justification or ''}".strip()
            return [Paragraph(told, "warning" if event.followed_crowd else "plain")]
        case BallotCast(ballot=ballot):
            return _ballot(ballot)
    return narrate_table(event) or narrate_moderation(event)


def run_blocks(events: Sequence[Event]) -> list[Block]:
    """The verdict, and then everything that led to it."""
    told = [block for event in events for block in narrate(event)]
    return [*verdict_blocks(verdict_of(events)), Heading("Proceedings", 1), *told]


def _seat(member: Member) -> str:
    occupation = member.persona.occupation if member.persona else ""
    return f"{member.name}{f', {occupation}' if occupation else ''}: {member.model}"


def _statement(statement: Statement) -> list[Block]:
    cited = statement.stage in ("opening", "discussion")
    title = f"Turn {statement.turn}, {statement.speaker}" if cited else statement.speaker
    if statement.position:
        title += f": {statement.position}"
    if statement.confidence is not None:
        title += f" ({statement.confidence:.0%} sure)"
    terms = [Paragraph(f"Terms: {statement.conditions}")] if statement.conditions else []
    objection = _objection(statement.speaker, statement.objection)
    claims = [Paragraph(_claim_numbers(statement), "quiet")] if statement.claims else []
    return [Heading(title, 3), Quotation(statement.text), *claims, *terms, *objection]


def _claim_numbers(statement: Statement) -> str:
    """Enough of each claim that a later "after claim 4" can be looked up."""
    return " ".join(f"[{c.id}] {shorten(c.text, _CLAIM_START)}" for c in statement.claims)


def _ballot(ballot: Ballot) -> list[Block]:
    parts = [f"ranks {' > '.join(ballot.ranking)}"] if ballot.ranking else []
    if ballot.unacceptable:
        parts.append(f"could not accept {', '.join(ballot.unacceptable)}")
    key = ", ".join(f"{label} is {author}" for label, author in ballot.labels.items())
    did = " and ".join(parts) or "accepts the other answer"
    blocks: list[Block] = [Heading(f"{ballot.member} {did}", 3)]
    if ballot.text:
        blocks += [Quotation(ballot.text), Paragraph(f"{key}.", "quiet")]
    return blocks + _objection(ballot.member, ballot.objection)


def _objection(member: str, objection: str | None) -> list[Block]:
    return [Paragraph(f"{member} objects: {objection}", "warning")] if objection else []
