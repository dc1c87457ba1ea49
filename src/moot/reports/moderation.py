"""The moderator's events, as sentences."""

from collections.abc import Iterable

from moot.core import events
from moot.reports.blocks import Block, Bullets, Paragraph
from moot.reports.debate import checked, consensus_sentence, dissent_outcome

_ASKS = {
    "missed_claims": "puts claims {claims} to {member} again",
    "answer_dissent": "asks {member} to answer {names} by name",
    "give_evidence": "asks {member} for evidence on claims {claims}",
    "explain_change": "asks {member} to explain the change of position",
    "steelman": "finds the debate stuck, and asks everyone to state the other side's best case",
    "refocus": "sends everyone back to the question",
}
_PERSON = {
    "say": "The person says",
    "steelman": "The person demands a steelman",
    "compare": "The person demands a comparison of the evidence",
    "require": "The person requires agreement on",
    "end": "The person ends the debate",
}


def narrate_moderation(event: events.Event) -> list[Block]:
    match event:
        case events.StanceExtracted(moved=True):
            return [Paragraph(f"{event.sentence} {event.justification or ''}".strip(), "good")]
        case events.ConcessionDetected():
            return [Paragraph(event.sentence)]
        case events.ResponsivenessScored():
            put = len(event.addressed) + len(event.missed)
            missed = f", and missed {_listed(event.missed)}" if event.missed else ""
            told = f"{event.member} answered {len(event.addressed)} of {put} opposing claims"
            return [Paragraph(f"{told}{missed}.", "plain" if event.missed else "quiet")]
        case events.QuoteChecked(quote=quote):
            told = f"{quote.member} quoted “{quote.check.quote}”: {checked(quote.check)}"
            return [Paragraph(told, "quiet" if quote.check.verified else "warning")]
        case events.DissentDetected(dissent=dissent):
            return [Paragraph(f"Dissent: {dissent.reason}.", "warning")]
        case events.DissentUpdated(dissent=dissent) if dissent.status != "open":
            return [Paragraph(dissent_outcome(dissent))]
        case events.StagnationDetected(signal=signal):
            return [Paragraph(f"Stagnation: {signal.explanation.lower()}.", "warning")]
        case events.MetaDebateDetected(signal=signal):
            return [Paragraph(f"Meta-debate: {signal.reason}.", "warning")]
        case events.ConsensusChecked():
            by = f" {event.decided_by} decided this." if event.decided_by else ""
            return [Paragraph(consensus_sentence(event.signal) + by)]
        case events.SignalRaised(signal=signal):
            return [Paragraph(f"{signal.kind}: {signal.reason}")]
        case events.JudgeFailed():
            return [Paragraph(f"The judge could not read {event.member}'s statement.", "warning")]
        case events.ModeratorIntervened():
            asks = _ASKS[event.kind].format(
                member=event.member, claims=_listed(event.claims), names=" and ".join(event.names)
            )
            return [
                Paragraph(f"The moderator {asks}{', once more' if event.again else ''}.", "quiet")
            ]
        case events.PersonSpoke():
            return [
                Paragraph(
                    f"{_PERSON[event.kind]}{f': {event.text}' if event.text else '.'}", "good"
                )
            ]
        case events.SubPointPolled():
            outcome = {"FOR": "agree that it is so", "AGAINST": "agree that it is not so"}
            views = [f"{view.member} ({view.position}): {view.text}" for view in event.views]
            told = outcome.get(event.answer or "", "do not agree")
            return [Bullets(views), Paragraph(f"On “{event.point}” the members {told}.", "good")]
    return []


def _listed(claims: Iterable[int]) -> str:
    return ", ".join(map(str, claims))
