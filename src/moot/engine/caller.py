"""Makes calls within the budget, and makes each one only once."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from moot.core.calls import Completion, Download, Model, ModelError, OnText, Request
from moot.core.events import (
    CallFinished,
    CallKey,
    DownloadProgress,
    Event,
    MemberFailed,
    Step,
    TextDelta,
)
from moot.core.history import of_type
from moot.core.replies import prose_so_far
from moot.core.verdict import Usage
from moot.engine.budget import Budget, worst_case
from moot.engine.interview import Interview
from moot.engine.seats import Models, Seat
from moot.store.journal import Journal


@dataclass(frozen=True)
class Call:
    key: CallKey
    seat: Seat
    request: Request
    conduct: Callable[[Interview], Awaitable[str]] | None = None
    """Assembles the reply from several requests, in place of sending `request` as it is."""

    @cached_property
    def request_hash(self) -> str:
        content = self.seat.member.model + self.request.model_dump_json(exclude_defaults=True)
        return hashlib.sha256(content.encode()).hexdigest()[:32]

    @cached_property
    def worst_case(self) -> float:
        return worst_case(self.request, self.seat.price)


def reusable_calls(events: Sequence[Event]) -> list[CallFinished]:
    """The calls that a retry may reuse: all but those that ended in an abstention."""
    failures = [event.failure for event in of_type(MemberFailed, events)]
    failed = {(failure.stage, failure.round, failure.member) for failure in failures}
    return [
        call
        for call in of_type(CallFinished, events)
        if not call.fault and (call.key.stage, call.key.round, call.key.member) not in failed
    ]


class Caller:
    def __init__(
        self,
        journal: Journal,
        models: Models,
        budget: Budget,
        inherited: Iterable[CallFinished],
    ) -> None:
        self._traffic = models.traffic
        self._journal = journal
        self._models = models
        self._budget = budget
        self._finished = {(c.key, c.request_hash): c for c in of_type(CallFinished, journal.events)}
        self._inherited = {(c.key, c.request_hash): c for c in inherited}
        self._preparing: dict[str, asyncio.Task[None]] = {}

    def admit(self, stage: str, calls: Sequence[Call]) -> None:
        """Set aside the worst case of those not yet made, or raise OutOfBudget."""
        self._budget.hold(stage, [call.worst_case for call in calls if not self.known(call)])

    async def make(self, calls: Sequence[Call]) -> list[CallFinished]:
        """Make admitted calls side by side. The results are on disk, and in the calls' order."""
        await self._traffic.open.wait()
        tasks = [asyncio.create_task(self._make(call)) for call in calls]
        self._traffic.calls.update(tasks)
        try:
            results = await asyncio.gather(*tasks)
        finally:
            self._traffic.calls.difference_update(tasks)
            for task in tasks:
                task.cancel()
        await self._journal.flush()
        return results

    def known(self, call: Call) -> bool:
        identity = (call.key, call.request_hash)
        return identity in self._finished or identity in self._inherited

    async def _make(self, call: Call) -> CallFinished:
        identity = (call.key, call.request_hash)
        if identity in self._finished:
            return self._finished[identity]
        if earlier := self._inherited.get(identity):
            result = earlier.model_copy(update={"reused": True, "usage": Usage(), "charged": 0})
        else:
            result = await self._perform(call)
            self._budget.settle(call.worst_case, result.charged)
        self._journal.append(result)
        return result

    async def _perform(self, call: Call) -> CallFinished:
        model = self._models.get(call.seat)
        if narrator := self._narrator(call):
            await self._journal.flush()  # Or the text would overtake the events before it.
        interview = Interview(model, call.request, call.seat.max_words, narrator)
        assembled = error = None
        started = time.monotonic()
        try:
            await self._prepare(model)
            if call.conduct:
                assembled = await call.conduct(interview)
            else:
                await interview.send(call.request, aloud=True)
        except ModelError as caught:
            error = caught
        usage = _usage(call.seat, interview.steps, error)
        return CallFinished(
            key=call.key,
            request_hash=call.request_hash,
            model=model.spec,
            steps=tuple(interview.steps),
            assembled=assembled,
            fault=error.fault if error else None,
            error=str(error) if error else None,
            usage=usage,
            charged=call.worst_case if usage.cost is None else usage.cost,
            seconds=round(time.monotonic() - started, 3),
        )

    async def _prepare(self, model: Model) -> None:
        """Once for all seats, so that a failed download is not tried again for each."""

        def report(download: Download) -> None:
            self._journal.stream(DownloadProgress(download=download))

        if model.spec not in self._preparing:
            self._preparing[model.spec] = asyncio.create_task(model.prepare(report))
        await self._preparing[model.spec]

    def _narrator(self, call: Call) -> OnText | None:
        """Passes on the prose of a reply as it arrives, if anyone is watching."""
        # Streaming from a provider costs CPU. From the embedded model it is free.
        if not (self._journal.watched or (call.seat.small and self._journal.listener)):
            return None
        received, shown = "", 0
        in_json = call.request.reply_schema is not None and not call.conduct

        def narrate(chunk: str) -> None:
            nonlocal received, shown
            received += chunk
            prose = prose_so_far(received) if in_json else received
            if len(prose) > shown:
                self._journal.stream(TextDelta(key=call.key, text=prose[shown:]))
                shown = len(prose)

        return narrate


def _usage(seat: Seat, steps: Sequence[Step], error: ModelError | None) -> Usage:
    completions = [step.completion for step in steps if step.completion]
    costs = [_cost(seat, completion) for completion in completions]
    if error and error.fault == "timeout":
        # The provider may have finished, and billed, a reply that never reached us.
        costs.append(_cost(seat, Completion(text="")))
    known = sum(cost for cost in costs if cost is not None)
    return Usage(
        calls=1,
        input_tokens=sum(completion.input_tokens for completion in completions),
        output_tokens=sum(completion.output_tokens for completion in completions),
        cost=None if None in costs else known,
        known_cost=known,
    )


def _cost(seat: Seat, completion: Completion) -> float | None:
    price = seat.price
    if price and not (price.input or price.output):
        return 0
    if not (completion.input_tokens or completion.output_tokens):
        return completion.cost or None
    if price and (seat.member.price or completion.cost is None):
        return price.of(completion.input_tokens, completion.output_tokens)
    return completion.cost
