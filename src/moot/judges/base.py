"""What every judge offers, and the part of a reading that needs no judging."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from moot.core.objections import hinted_objection
from moot.core.reading import Reading
from moot.core.statement import Claim, Statement
from moot.core.transcript import Entry, Transcript
from moot.judges.names import mentions

OnNotice = Callable[[str], None]


@runtime_checkable
class Judge(Protocol):
    """A judge may cache, but everything that it knows of a talk comes from the transcript."""

    @property
    def name(self) -> str: ...

    async def read(self, statement: Statement, transcript: Transcript) -> Reading:
        """Read a statement that is not yet in the transcript. A failure is an unknown reading."""

    async def same_point(self, question: str, a: str, b: str) -> bool:
        """Whether two texts say the same thing on a question. Makes no chat call."""


async def read_round(
    judge: Judge, statements: Sequence[Statement], transcript: Transcript
) -> list[Reading]:
    """Read statements that were made in parallel, each against the talk before them."""
    if len(statements) == 1:
        return [await judge.read(statements[0], transcript)]
    return list(await asyncio.gather(*(judge.read(each, transcript) for each in statements)))


def own_account(
    judge: str, statement: Statement, transcript: Transcript, failure: str | None = None
) -> Reading:
    """What the speaker stated and whom they named, with everything else left untold."""
    addressed, tagged = mentions(statement, transcript)
    return Reading(
        judge=judge,
        failure=failure,
        stance=statement.position,
        confidence=statement.confidence,
        objection=statement.objection or hinted_objection(statement.text),
        addressed=addressed,
        tagged=tagged,
    )


def claims_in_play(
    statement: Statement, transcript: Transcript, addressed: Sequence[str], recent: int
) -> list[Claim]:
    """The earlier points that a statement may repeat or answer, the likeliest first.

    Their number is bounded, which keeps the cost of a talk linear in its length.
    """
    entries: list[Entry] = [transcript.latest[n] for n in addressed if n in transcript.latest]
    claims = [transcript.claims[c] for c in statement.replies_to if c in transcript.claims]
    claims += [claim for dissent in transcript.open_dissents for claim in dissent.points]
    claims += [claim for entry in entries for claim in entry.points]
    claims += [claim for entry in reversed(transcript.recent(recent)) for claim in entry.points]
    claims += [like for own in statement.claims for like in transcript.claims_like(own.text)]
    return list({claim.id: claim for claim in claims}.values())
