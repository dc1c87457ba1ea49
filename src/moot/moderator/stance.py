"""Who changed position, and on which claim."""

from collections.abc import Iterator

from moot.core.signals import StanceChange
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript


def watch_stances(transcript: Transcript, thresholds: Thresholds) -> Iterator[StanceChange]:
    for entry in transcript.steps[-1]:
        before = transcript.position_before(entry)
        if before is None or before.side == entry.side:
            continue
        old, new = before.reading.stance or "", entry.reading.stance or ""
        claim = _cause(entry, transcript)
        why = "without naming a claim" if claim is None else f"after claim {claim}"
        conceded = (each.why or each.what for each in entry.reading.concessions or ())
        yield StanceChange(
            turn=entry.turn,
            reason=f"{entry.speaker} moved from {old} to {new} {why}",
            evidence=(before.turn, entry.turn),
            speaker=entry.speaker,
            before=old,
            after=new,
            claim=claim,
            explanation=entry.statement.justification or next(conceded, None),
        )


def _cause(entry: Entry, transcript: Transcript) -> int | None:
    """The claim that the speaker credits, if the text bears that out; else one they concede."""
    cited, answered = entry.statement.persuaded_by, entry.reading.answered_claims
    if cited is not None and cited in transcript.claims:
        source = transcript.source(cited)
        seen = transcript.steps_since(source.turn) > 0 and source.speaker != entry.speaker
        if seen and (answered is None or cited in answered):
            return cited
    conceded = (each.claim for each in entry.reading.concessions or ())
    return next((claim for claim in conceded if claim is not None), None)
