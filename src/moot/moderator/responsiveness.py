"""Which opposing claims to put to a member, and whether the member answered them."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from moot.core.signals import Responsiveness
from moot.core.statement import Claim
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript
from moot.moderator.dissent import dissent_owed
from moot.moderator.engagement import engaged_claims


def claims_to_put(
    transcript: Transcript, speaker: str, thresholds: Thresholds, missed: Iterable[int] = ()
) -> tuple[Claim, ...]:
    """Claims `missed` last time, then a dissenter's, then each opponent's strongest in turn."""
    own = transcript.latest.get(speaker)
    answered = engaged_claims(own) if own else set()
    dissent = dissent_owed(transcript, speaker, thresholds)
    dissenters = dissent.speakers if dissent else ()
    opponents = sorted(
        (entry for entry in transcript.latest.values() if _opposes(entry, speaker, transcript)),
        key=lambda entry: (entry.speaker not in dissenters, entry.speaker),
    )
    in_turn = chain.from_iterable(zip_longest(*map(_strongest_first, opponents)))
    queue = [
        *(transcript.claims[claim] for claim in missed),
        *(dissent.points[:1] if dissent else ()),
        *(claim for claim in in_turn if claim and claim.id not in answered),
    ]
    return tuple(dict.fromkeys(queue))[: thresholds.responsiveness_claims]


def responsiveness(
    entry: Entry, put: Sequence[Claim], thresholds: Thresholds
) -> Responsiveness | None:
    """None when nothing was put to the speaker, or the judge could not read the reply."""
    if not put or entry.reading.answered_claims is None:
        return None
    engaged = engaged_claims(entry)
    addressed = tuple(claim.id for claim in put if claim.id in engaged)
    score = len(addressed) / len(put)
    return Responsiveness(
        speaker=entry.speaker,
        turn=entry.turn,
        score=score,
        addressed=addressed,
        missed=tuple(claim.id for claim in put if claim.id not in engaged),
        tags=entry.reading.tagged,
        must_answer=score < thresholds.responsiveness_floor,
    )


def _opposes(entry: Entry, speaker: str, transcript: Transcript) -> bool:
    if entry.speaker == speaker:
        return False
    theirs, own = transcript.positions.get(entry.speaker), transcript.positions.get(speaker)
    if theirs is None:  # An open question has no sides, so every other view is a rival.
        return transcript.question.kind == "open"
    return theirs.side is not None and theirs.side != (own.side if own else None)


def _strongest_first(entry: Entry) -> list[Claim]:
    new = {point.claim for point in entry.reading.new_points}
    return sorted(entry.points, key=lambda claim: (claim.id not in new, not claim.evidence))
