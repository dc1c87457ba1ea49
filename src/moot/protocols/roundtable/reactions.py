"""How each point was received, going by the judge's readings of what came after it."""

from collections import defaultdict
from dataclasses import dataclass, field

from moot.core.signals import StanceChange
from moot.core.transcript import Entry, Transcript


@dataclass
class Reception:
    """Other speakers' statements that took a point up."""

    backed: list[Entry] = field(default_factory=list)
    challenged: list[Entry] = field(default_factory=list)
    conceded: list[Entry] = field(default_factory=list)
    """By those who gave way to it, or changed position because of it."""


def receptions(transcript: Transcript) -> dict[int, Reception]:
    """By claim id, for the claims that anyone else reacted to."""
    found: dict[int, Reception] = defaultdict(Reception)
    causes = {s.turn: s.claim for s in transcript.signals if isinstance(s, StanceChange)}
    for entry in transcript.entries:
        reading = entry.reading
        conceded = {causes.get(entry.turn), *(each.claim for each in reading.concessions or ())}
        challenged = {unit.claim for unit in reading.units if unit.kind == "challenge"}
        backed = {point.restates for point in reading.points or ()}
        backed |= set(reading.answered_claims or ()) if reading.agrees else set()
        for claim in sorted(each for each in conceded | challenged | backed if each):
            source = transcript.source(claim)
            if source.speaker == entry.speaker:
                continue
            if claim in conceded:
                found[claim].conceded.append(entry)
            elif claim not in challenged:
                found[claim].backed.append(entry)
            elif _aimed_at(entry, source) and (source.side is None or source.side != entry.side):
                found[claim].challenged.append(entry)
    return dict(found)


def _aimed_at(entry: Entry, source: Entry) -> bool:
    """Opponents often touch the same subject by chance. A rebuttal names or follows its target."""
    return source.speaker in entry.reading.addressed or source.turn == entry.turn - 1
