"""What a speaker said. The typed fields are the speaker's own account, which a judge checks."""

from moot.core.base import Record, Text


class Claim(Record):
    """One point of a statement. Its id is unique in the run, and counts from 1."""

    id: int
    text: Text
    evidence: Text | None = None


class Statement(Record):
    turn: int
    """Its place in the transcript, from 0."""
    speaker: Text
    text: Text
    stage: str = ""
    round: int | None = None
    """Shared by statements made in parallel, none of which could see another."""
    position: Text | None = None
    confidence: float | None = None
    conditions: Text | None = None
    claims: tuple[Claim, ...] = ()
    replies_to: tuple[int, ...] = ()
    """Ids of the claims that it says it answers."""
    objection: Text | None = None
    persuaded_by: int | None = None
    """Id of the claim that it says changed its position."""
    justification: Text | None = None
