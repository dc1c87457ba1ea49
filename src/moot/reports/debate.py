"""A debate's findings, and any run's checked quotations."""

from collections.abc import Sequence

from moot.core.findings import Argument, DebateFindings, Quote, Recommendation
from moot.core.quotes import QuoteCheck
from moot.core.signals import Consensus, Dissent
from moot.reports.blocks import Block, Heading, Paragraph, section

_CONSENSUS = {"reached": "Consensus", "hollow": "Hollow agreement", "unclear": "No clear consensus"}


def debate_blocks(found: DebateFindings) -> list[Block]:
    blocks: list[Block] = []
    if found.consensus:
        blocks += [Heading("Agreement"), Paragraph(consensus_sentence(found.consensus))]
    for chain in found.chains:
        blocks += section(f"Strongest case: {chain.side}", [_argument(a) for a in chain.arguments])
    scores = [f"{member} {score:.0%}" for member, score in found.responsiveness.items()]
    return [
        *blocks,
        *section("Turning points", [point.text for point in found.turning_points]),
        *section("Left unanswered", [_argument(argument) for argument in found.unanswered]),
        *section("Dissents", [dissent_outcome(dissent) for dissent in found.dissents]),
        *section("Opposing claims answered", [", ".join(scores)] if scores else []),
        *section("Final recommendations", [recommendation(r) for r in found.recommendations]),
    ]


def quote_blocks(quotes: Sequence[Quote]) -> list[Block]:
    lines = (f"{q.member}: “{q.check.quote}” ({checked(q.check).rstrip('.')})" for q in quotes)
    verified = sum(quote.check.verified for quote in quotes)
    return section(f"Quotations: {verified} of {len(quotes)} verified", list(dict.fromkeys(lines)))


def checked(check: QuoteCheck) -> str:
    if check.verified:
        return f"verified, {check.source}."
    near = f"; {check.source} says “{check.nearest}”" if check.nearest else ""
    return f"NOT FOUND{f', as {check.reason}' if check.reason else ''}{near}."


def consensus_sentence(signal: Consensus) -> str:
    unchecked = "" if signal.evidence_checked else " The evidence is unchecked."
    return f"{_CONSENSUS[signal.status]}: {signal.reason}.{unchecked}"


def dissent_outcome(dissent: Dissent) -> str:
    by = f", with answers from {' and '.join(dissent.answered_by)}" if dissent.answered_by else ""
    return (
        f"The dissent of {' and '.join(dissent.speakers)} ({dissent.side}) is {dissent.status}{by}."
    )


def _argument(argument: Argument) -> str:
    parts = [f"Claim {argument.claim}, {argument.member}: {argument.text}"]
    if argument.evidence:
        status = checked(argument.check).rstrip(".") if argument.check else "unchecked"
        parts.append(f"Evidence: “{argument.evidence}” ({status}).")
    if argument.challenged_by:
        parts.append(f"Challenged by {', '.join(argument.challenged_by)}.")
    if argument.conceded_by:
        parts.append(f"Conceded by {', '.join(argument.conceded_by)}.")
    return " ".join(parts)


def recommendation(given: Recommendation) -> str:
    revision = f" To revise: {given.revision}" if given.revision else ""
    risks = f" Risks: {' '.join(given.risks)}" if given.risks else ""
    return f"{given.member}: {given.action.rstrip('.')}.{revision}{risks}"
