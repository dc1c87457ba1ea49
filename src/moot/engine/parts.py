"""Runs that are parts of another, such as the juries of a study."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence

from moot.core.events import CallFinished, Event, PartReported, RunStarted
from moot.core.history import of_type, reports_of, start_of, told_of, verdict_of, was_stopped
from moot.core.verdict import Usage, Verdict
from moot.engine.abreast import abreast
from moot.engine.budget import Budget, Spent, spent_on
from moot.engine.spreading import Spread
from moot.store.journal import Journal

_MARGIN = 2  # A part may take this many times what the dearest so far took.


def part_id(whole: str, number: int) -> str:
    return hashlib.sha256(f"{whole}/{number}".encode()).hexdigest()[:16]


class Parts:
    """Carries out a run's parts, a few at a time.

    `carry` starts or reopens one part and drives it here. `read` gives a stored run's events.
    With `spread` they go to workers, which can't share a budget that is kept in this process.
    """

    def __init__(
        self,
        whole: Journal,
        budget: Budget,
        carry: Callable[[str, RunStarted, bool], Awaitable[Verdict]],
        read: Callable[[str], Sequence[Event]],
        at_once: int,
        spread: Spread | None = None,
    ) -> None:
        self._whole = whole
        self._budget = budget
        self._carry = carry
        self._read = read
        self._at_once = at_once
        self._spread = spread
        self._starts: dict[int, RunStarted] = {}
        self._verdicts: dict[int, Verdict] = {}
        self._reports = reports_of(whole.events)

    async def run(self, starts: Sequence[RunStarted]) -> list[Verdict]:
        """Carry out each as a run of its own, and give the verdicts in the same order.

        The parts spend the whole's budget, and stop when it does. None is carried out twice.
        """
        numbered = dict(enumerate(starts, len(self._starts) + 1))
        self._starts |= numbered
        # Everything spent so far must be counted before any part spends more.
        for number in numbered:
            if self._spread:
                await self._spread.wait(part_id(self._whole.run_id, number))
            self._budget.count(await self._catch_up(number))
        waiting = [number for number in numbered if _has_work_left(self._verdicts.get(number))]
        left = waiting
        while left:
            size = self._affordable(len(left))
            await self._side_by_side(left[:size])
            left = left[size:]
        # Side by side, a part can be refused what had only been set aside for the others.
        for number in waiting if self._budget.in_money or self._spread else ():
            if self._verdicts[number].stop_reason == "budget":
                await self._run_one(number)
                if self._verdicts[number].stop_reason == "budget":
                    break
        return [self._verdicts[number] for number in numbered]

    def _affordable(self, wanted: int) -> int:
        """How many parts to begin. Under a limit, a few that finish beat many cut short."""
        if not self._budget.limited:
            return wanted
        done = [verdict.usage for verdict in self._verdicts.values() if not _has_work_left(verdict)]
        if not done:
            return 1
        calls, money = max(u.calls for u in done), max(u.known_cost for u in done)
        return max(1, int(min(wanted, self._budget.room_for(max(1, calls), money) / _MARGIN)))

    async def _side_by_side(self, numbers: Sequence[int]) -> None:
        queue = iter(numbers)
        # A part on its own under a limit stays here, where it can spend all that is left.
        sent = self._spread and not (self._budget.limited and len(numbers) == 1)
        share = self._budget.share(len(numbers)) if sent else None

        async def work(_: int) -> None:
            for number in queue:
                await self._run_one(number, share)

        await abreast(work, min(len(numbers), self._at_once))

    async def _run_one(self, number: int, share: Spent | None = None) -> None:
        """With a `share` of the budget it goes elsewhere."""
        whole, retried = self._whole.run_id, start_of(self._whole.events).retries
        links = {"part_of": whole, "retries": retried and part_id(retried, number)}
        start = self._starts[number].model_copy(update=links)
        run_id, begun = part_id(whole, number), self._verdicts.get(number)
        before = await self._catch_up(number) if share and begun else Spent()
        self._report(number, Verdict(run_id=run_id, usage=begun.usage if begun else Usage()))
        if share and self._spread:
            settings = self._budget.capped(start.settings, before + share)
            start = start.model_copy(update={"settings": settings})
            await self._spread.send(run_id, start, begun is not None)
            self._budget.count(await self._catch_up(number) - before)
            return
        try:
            verdict = await self._carry(run_id, start, begun is not None)
        except BaseException:
            await self._catch_up(number)  # What it spent before it stopped still counts.
            raise
        self._report(number, verdict)
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError  # A cancelled part ends with a verdict, not an error.

    async def _catch_up(self, number: int) -> Spent:
        events = await asyncio.to_thread(self._read, part_id(self._whole.run_id, number))
        if events:
            self._report(number, verdict_of(events))
        return spent_on(of_type(CallFinished, events))

    def _report(self, number: int, verdict: Verdict) -> None:
        self._verdicts[number] = verdict
        parts = len(self._starts)
        report = PartReported(part=verdict.run_id, number=number, parts=parts, **told_of(verdict))
        earlier = self._reports.get(verdict.run_id)
        if not earlier or earlier.model_copy(update=told_of(verdict)) != earlier:
            self._reports[report.part] = report
            self._whole.append(report)


def _has_work_left(verdict: Verdict | None) -> bool:
    if verdict is None or not verdict.finished:
        return True
    return was_stopped(verdict) or verdict.stop_reason == "budget"
