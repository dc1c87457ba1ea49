"""A member's reply, before it has a place in the transcript."""

from collections.abc import Sequence
from dataclasses import dataclass

from moot.core.statement import Claim, Statement
from moot.core.text import key_sentences

_BARE_WORD = 5


@dataclass(frozen=True)
class Point:
    text: str
    evidence: str | None = None


@dataclass(frozen=True)
class Speech:
    text: str
    position: str | None = None
    confidence: float | None = None
    conditions: str | None = None
    claims: Sequence[Point] = ()
    replies_to: tuple[int, ...] = ()
    objection: str | None = None
    persuaded_by: int | None = None
    justification: str | None = None
    decision: str | None = None

    def points(self, most: int) -> Sequence[Point]:
        """Its own claims or, if it lists none, the sentences that carry its argument."""
        if self.claims:
            return self.claims[:most]
        found = key_sentences(self.text, most)
        return [
            Point(text)
            for text in [s for s in found if len(s) > _BARE_WORD and not s.startswith("|")] or found
        ]

    def as_statement(
        self, speaker: str, turn: int, stage: str, round: int | None, claims: Sequence[Claim]
    ) -> Statement:
        return Statement(
            turn=turn,
            speaker=speaker,
            text=self.text,
            stage=stage,
            round=round,
            position=self.position,
            confidence=self.confidence,
            conditions=self.conditions,
            claims=tuple(claims),
            replies_to=self.replies_to,
            objection=self.objection,
            persuaded_by=self.persuaded_by,
            justification=self.justification,
        )
