"""What a member is shown of a discussion: the latest statements, and a ledger of earlier points.

Its size is bounded, so prompts don't grow with the length of the talk.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from moot.core.panel import Member
from moot.core.statement import Claim
from moot.core.text import shorten
from moot.core.transcript import Entry
from moot.protocols.floor import Floor

_LONGEST_CLAIM = 400


@dataclass(frozen=True)
class Line:
    id: int
    speaker: str
    position: str | None
    text: str
    evidence: str | None
    verified: bool | None
    """None when there are no documents to check it against."""


@dataclass(frozen=True)
class Heard:
    speaker: str
    position: str | None
    text: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class FloorView:
    floor: Floor
    own: Heard | None
    latest: Sequence[Heard]
    earlier: Sequence[Line]

    def line(self, claim: int) -> Line:
        return _line(self.floor, claim)

    @property
    def claims_of_others(self) -> list[Line]:
        """One from each, and those of the other sides first."""
        own = self.own.position if self.own else None
        firsts = [heard.lines[0] for heard in self.latest if heard.lines]
        return sorted(firsts, key=lambda line: line.position == own)

    def claims(self, also: Iterable[Line] = ()) -> list[tuple[str | None, Claim]]:
        """The other members' claims in view, each with its author's position."""
        lines = [*also, *self.earlier, *(line for heard in self.latest for line in heard.lines)]
        reader = self.own.speaker if self.own else None
        return [(x.position, Claim(id=x.id, text=x.text)) for x in lines if x.speaker != reader]


def view_of(floor: Floor, reader: Member) -> FloorView:
    """For a debate's rounds: everyone's last statement, in an order that is this reader's own."""
    chamber, transcript = floor.chamber, floor.transcript
    others = [entry for name, entry in transcript.latest.items() if name != reader.name]
    chamber.random("floor", reader.name, len(transcript)).shuffle(others)
    own = transcript.latest.get(reader.name)
    shown = {entry.turn for entry in transcript.latest.values()}
    new = [p.claim for e in transcript.entries if e.turn not in shown for p in e.reading.new_points]
    return FloorView(
        floor,
        _heard(floor, own) if own else None,
        [_heard(floor, entry) for entry in others],
        [_line(floor, claim) for claim in _ends(sorted(new), chamber.settings.ledger_points)],
    )


def _ends(claims: list[int], most: int) -> list[int]:
    """The first and the last, since the opening points are the ones that later ones go back to."""
    first, left_out = most // 2, max(0, len(claims) - most)
    return claims[:first] + claims[first + left_out :]


def _heard(floor: Floor, entry: Entry) -> Heard:
    text = floor.chamber.hide_models(entry.statement.text)
    lines = [_line(floor, claim.id) for claim in entry.points]
    return Heard(entry.speaker, entry.reading.stance, text, lines)


def _line(floor: Floor, claim_id: int) -> Line:
    claim, entry = floor.transcript.claims[claim_id], floor.transcript.source(claim_id)
    hide = floor.chamber.hide_models
    return Line(
        id=claim.id,
        speaker=entry.speaker,
        position=entry.reading.stance,
        text=shorten(hide(claim.text), _LONGEST_CLAIM),
        evidence=claim.evidence and shorten(hide(claim.evidence), _LONGEST_CLAIM),
        verified=None if entry.verified is None else claim.id in entry.verified,
    )
