"""Audits of transcripts that clients send, by the operator's judge."""

import asyncio

from moot.api.audit import Audit, audit_talks, parse_talks
from moot.api.desk import Desk
from moot.api.judging import judge_for
from moot.server.limits import Busy
from moot.server.offer import Offer


class Auditor:
    def __init__(self, desk: Desk, offer: Offer) -> None:
        self._desk = desk
        self._offer = offer
        self._places = asyncio.Semaphore(offer.limits.audits)

    async def __call__(self, name: str, data: bytes, question: str | None) -> list[Audit]:
        """`name` only tells the format. Nothing is stored."""
        if self._places.locked():
            raise Busy("The server is busy with other audits. Try again shortly.")
        async with self._places:
            talks = await asyncio.to_thread(parse_talks, name, data, question)
            self._offer.limits.check("turns", sum(len(talk.turns) for talk in talks))
            notices: list[str] = []
            judge, settings = await judge_for(self._desk, self._offer.flags, notices.append)
            audits = [each async for each in audit_talks(talks, judge=judge, thresholds=settings)]
        return [each.model_copy(update={"notes": (*notices, *each.notes)}) for each in audits]
