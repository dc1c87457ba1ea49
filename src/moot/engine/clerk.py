"""Has statements read by the judge, and their quotations checked. Each is done once."""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property

from moot.core.calls import Completion, ModelError, Request
from moot.core.events import CallKey, JudgeFailed, QuoteChecked, StatementRead
from moot.core.findings import Quote, verified_claims
from moot.core.history import of_type, settings_of, start_of
from moot.core.panel import JUDGE
from moot.core.quotes import QuoteIndex, quoted_spans
from moot.core.reading import Reading
from moot.core.statement import Statement
from moot.core.transcript import Transcript
from moot.engine.budget import OutOfBudget
from moot.engine.caller import Call, Caller
from moot.engine.minutes import Minutes
from moot.engine.seats import Seat
from moot.judges import Judge, open_judge, read_round
from moot.judges.model import ModelJudge


class Clerk:
    def __init__(self, minutes: Minutes, seats: Mapping[str, Seat], caller: Caller) -> None:
        events = minutes.journal.events
        self._start, self._settings = start_of(events), settings_of(events)
        self._minutes = minutes
        self._seat = seats.get(JUDGE)
        self._caller = caller
        self._readings = {e.statement_hash: e.reading for e in of_type(StatementRead, events)}
        self._verified: dict[int, set[int]] = {}

    async def read(self, statements: Sequence[Statement], transcript: Transcript) -> None:
        """Read statements side by side, against the talk before them, and append them to it."""
        hashes = {s.turn: _hash(s) for s in statements}
        unread = [s for s in statements if hashes[s.turn] not in self._readings]
        readings: list[Reading] = await read_round(self._judge, unread, transcript)
        self._readings |= {hashes[s.turn]: r for s, r in zip(unread, readings, strict=True)}
        for statement in statements:
            member, turn = statement.speaker, statement.turn
            reading = self._readings[hashes[turn]]
            transcript.append(statement, reading, self._verified.get(turn))
            self._minutes.emit(
                StatementRead(
                    member=member,
                    turn=turn,
                    round=statement.round,
                    statement_hash=hashes[turn],
                    reading=reading,
                )
            )
            if reading.failure:
                self._minutes.emit(JudgeFailed(member=member, turn=turn, error=reading.failure))
                self._minutes.notify(f"The judge left statements unread. {reading.failure}")

    async def same_point(self, a: str, b: str) -> bool:
        async def judge() -> bool:
            return await self._judge.same_point(self._start.question.text, a, b)

        return a == b or await self._minutes.remember(same_point_key(a, b), judge)

    async def check_quotes(
        self, statements: Sequence[Statement], earlier: Sequence[Statement]
    ) -> None:
        """Words that are quoted from a speaker or the question are not held to the documents."""
        question = self._start.question
        if not question.documents:
            return
        # What an earlier speaker only quoted is left out, or repeating a false quote would hide it.
        spoken = (_without_quotes(statement.text) for statement in earlier)
        said_before = " ".join([question.subject, *spoken])
        for statement in statements:
            quotes = await asyncio.to_thread(self._quotes_in, statement, said_before)
            self._verified[statement.turn] = verified_claims(quotes, statement.turn)
            for quote in quotes:
                self._minutes.emit(QuoteChecked(quote=quote))

    def _quotes_in(self, statement: Statement, said_before: str) -> list[Quote]:
        def unspoken(text: str) -> list[str]:
            return [span for span in quoted_spans(text) if span not in said_before]

        found: list[tuple[int | None, str]] = []
        for claim in statement.claims:
            if claim.evidence:
                spans = quoted_spans(claim.evidence) or [claim.evidence]
            else:
                spans = unspoken(claim.text)
            found += [(claim.id, span) for span in spans]
        listed = {span for _, span in found}
        found += [(None, span) for span in unspoken(statement.text) if span not in listed]
        return [
            Quote(
                member=statement.speaker,
                turn=statement.turn,
                claim=claim,
                check=self._index.check(span),
            )
            for claim, span in dict.fromkeys(found)
        ]

    @cached_property
    def _index(self) -> QuoteIndex:
        return QuoteIndex(self._start.question.documents)

    @cached_property
    def _judge(self) -> Judge:
        name, notify, seat = self._start.panel.judge, self._minutes.notify, self._seat
        if not seat:
            return open_judge(name, self._settings, notify)

        async def call(turn: int, request: Request) -> Completion:
            calls = [Call(CallKey(stage="judge", round=turn, member=JUDGE), seat, request)]
            try:
                self._caller.admit("judge", calls)
            except OutOfBudget:
                raise ModelError("credit", "The budget left no room for its calls.") from None
            (result,) = await self._caller.make(calls)
            if result.fault:
                raise ModelError(result.fault, result.error or "")
            return result.completions[0]

        return ModelJudge(name, call, small=seat.small, settings=self._settings, on_notice=notify)


def same_point_key(a: str, b: str) -> str:
    """The name under which the journal remembers what the judge made of two texts."""
    return f"same point: {a} | {b}"


def _hash(statement: Statement) -> str:
    content = statement.model_dump_json(exclude_defaults=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def _without_quotes(text: str) -> str:
    for span in quoted_spans(text):
        text = text.replace(span, "")
    return text
