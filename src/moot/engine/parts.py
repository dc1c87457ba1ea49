"""Runs that are parts of another, such as the juries of a study."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from moot.core.events import CallFinished, Event, PartReported, RunStarted
from moot.core.history import of_type, start_of, verdict_of
from moot.core.verdict import Usage, Verdict
from moot.engine.budget import Budget
from moot.store.journal import Journal

_MARGIN = 2  # A part may take this many times what the dearest so far took.


class Parts(Protocol):
    async def run(self, starts: Sequence[RunStarted]) -> list[Verdict]:
        """Carry out each as a run of its own, and give the verdicts in the same order.

        The parts spend the whole's budget, and stop when it does. None is carried out twice.
        """


def part_id(whole: str, number: int) -> str:
    return hashlib.sha256(f"{whole}/{number}".encode()).hexdigest()[:16]


class LocalParts:
    """Carries out a run's parts in this process, a few at a time.

    `carry` starts or reopens one part and drives it. `read` gives a stored run's events.
    """

    def __init__(
        self,
        whole: Journal,
        budget: Budget,
        carry: Callable[[str, RunStarted, bool], Awaitable[Verdict]],
        read: Callable[[str], Sequence[Event]],
        at_once: int,
    ) -> None:
        self._whole = whole
        self._budget = budget
        self._carry = carry
        self._read = read
        self._at_once = at_once
        self._starts: dict[int, RunStarted] = {}
        self._verdicts: dict[int, Verdict] = {}
        self._reports = {report.part: report for report in of_type(PartReported, whole.events)}

    async def run(self, starts: Sequence[RunStarted]) -> list[Verdict]:
        numbered = dict(enumerate(starts, len(self._starts) + 1))
        self._starts |= numbered
        # Everything spent so far must be counted before any part spends more.
        for number in numbered:
            self._budget.count(of_type(CallFinished, await self._catch_up(number)))
        waiting = [number for number in numbered if _has_work_left(self._verdicts.get(number))]
        left = waiting
        while left:
            size = self._affordable(len(left))
            await self._side_by_side(left[:size])
            left = left[size:]
        # Side by side, one part can be refused for money that the others had only set aside.
        for number in waiting if self._budget.in_money else ():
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
        room = self._budget.room_for(max(u.calls for u in done), max(u.known_cost for u in done))
        return max(1, int(min(wanted, room / _MARGIN)))

    async def _side_by_side(self, numbers: Sequence[int]) -> None:
        queue = iter(numbers)

        async def work() -> None:
            for number in queue:
                await self._run_one(number)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in numbers[: self._at_once]:
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _run_one(self, number: int) -> None:
        whole, retried = self._whole.run_id, start_of(self._whole.events).retries
        links = {"part_of": whole, "retries": retried and part_id(retried, number)}
        start = self._starts[number].model_copy(update=links)
        run_id, begun = part_id(whole, number), self._verdicts.get(number)
        self._report(number, Verdict(run_id=run_id, usage=begun.usage if begun else Usage()))
        try:
            verdict = await self._carry(run_id, start, begun is not None)
        except BaseException:
            await self._catch_up(number)  # What it spent before it stopped still counts.
            raise
        self._report(number, verdict)
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError  # A cancelled part ends with a verdict, not an error.

    async def _catch_up(self, number: int) -> Sequence[Event]:
        events = await asyncio.to_thread(self._read, part_id(self._whole.run_id, number))
        if events:
            self._report(number, verdict_of(events))
        return events

    def _report(self, number: int, verdict: Verdict) -> None:
        self._verdicts[number] = verdict
        told = verdict.model_dump(include={"status", "stop_reason", "answer", "usage"})
        earlier = self._reports.get(verdict.run_id)
        if not earlier or earlier.model_dump(include=set(told)) != told:
            report = PartReported(
                part=verdict.run_id, number=number, parts=len(self._starts), **told
            )
            self._reports[report.part] = report
            self._whole.append(report)


def _has_work_left(verdict: Verdict | None) -> bool:
    if verdict is None or not verdict.finished:
        return True
    crashed = (verdict.status, verdict.stop_reason) == ("failed", "incomplete")
    return crashed or verdict.status == "cancelled" or verdict.stop_reason == "budget"
