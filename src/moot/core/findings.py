"""What a debate found, beyond its answer."""

from collections.abc import Sequence

from moot.core.base import Record, Text
from moot.core.quotes import QuoteCheck
from moot.core.signals import Consensus, Dissent


class Quote(Record):
    """A member's quotation, checked against the documents."""

    member: Text
    turn: int
    claim: int | None
    check: QuoteCheck


def verified_claims(quotes: Sequence[Quote], turn: int) -> set[int]:
    """The claims of a turn that quote the documents, and never falsely."""
    own = [quote for quote in quotes if quote.turn == turn]
    failed = {quote.claim for quote in own if not quote.check.verified}
    return {quote.claim for quote in own if quote.claim and quote.claim not in failed}


class Argument(Record):
    claim: int
    member: Text
    turn: int
    text: Text
    evidence: Text | None = None
    check: QuoteCheck | None = None
    """None without documents, when evidence is unchecked."""
    answers: tuple[int, ...] = ()
    challenged_by: tuple[Text, ...] = ()
    conceded_by: tuple[Text, ...] = ()


class Chain(Record):
    """A side's best-supported claims, in the order in which they were made."""

    side: Text
    arguments: tuple[Argument, ...]


class TurningPoint(Record):
    member: Text
    turn: int
    text: Text
    claim: int | None = None


class Recommendation(Record):
    """Demanded of each member when a debate ends in talk about the talk."""

    member: Text
    action: Text
    revision: Text | None = None
    risks: tuple[Text, ...] = ()


class DebateFindings(Record):
    rounds: int
    chains: tuple[Chain, ...]
    turning_points: tuple[TurningPoint, ...]
    unanswered: tuple[Argument, ...]
    dissents: tuple[Dissent, ...]
    consensus: Consensus | None
    responsiveness: dict[str, float]
    """Each member's mean score."""
    recommendations: tuple[Recommendation, ...] = ()
