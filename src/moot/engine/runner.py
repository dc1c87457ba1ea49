"""Starts, drives, resumes and ends runs."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from moot.core.errors import InputError, MootError
from moot.core.events import (
    CallFinished,
    DecisionRecorded,
    Demand,
    DownloadProgress,
    Event,
    MemberFailed,
    Notice,
    Passing,
    RunFinished,
    RunPaused,
    RunResumed,
    RunStarted,
)
from moot.core.history import of_type, settings_of, start_of, verdict_of, with_accounts
from moot.core.messages import message_for
from moot.core.panel import Panel
from moot.core.settings import Settings
from moot.core.verdict import Decision, Verdict
from moot.engine.budget import Budget, OutOfBudget
from moot.engine.caller import Caller
from moot.engine.chamber import Chamber, Protocol
from moot.engine.minutes import Minutes, Paused
from moot.engine.parts import LocalParts
from moot.engine.seats import Models, Seat, check_budget, notices, take_seats
from moot.store.database import StoreError
from moot.store.journal import Journal, Listener, Writer
from moot.store.store import RunBusy, Store

_CANCEL_POLL_SECONDS = 0.25
_CANCEL_WAIT_SECONDS = 10


@dataclass
class Run:
    """A run that this process holds, and no other can drive until `release` is closed."""

    journal: Journal
    release: ExitStack
    seats: Mapping[str, Seat]
    cancelled: bool = False
    whole: "Run | None" = None
    """The run that this one is a part of."""
    budget: Budget | None = None
    """A part's share in the budget of the whole."""


class Runner:
    def __init__(self, store: Store, models: Models, find_protocol: Callable[[str], Protocol]):
        self._store = store
        self._models = models
        self._find_protocol = find_protocol
        self._writer = Writer(store)
        self._driving: dict[str, tuple[Run, asyncio.Task[Verdict]]] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def start(
        self,
        start: RunStarted,
        notes: tuple[str, ...] = (),
        listener: Listener | None = None,
        run_id: str | None = None,
    ) -> Run:
        """Check that the panel can sit, and store the run. `drive` then carries it out."""
        seats = await self._seat(start.panel, start.settings)
        journal = Journal(self._writer, run_id or secrets.token_hex(6))
        journal.listener = listener
        with ExitStack() as held:
            held.enter_context(self._store.lock(journal.run_id))
            journal.append(start)
            for text in (*notes, *notices(seats, start.settings)):
                journal.append(Notice(text=text))
            await journal.flush()
            return Run(journal, held.pop_all(), seats)

    async def reopen(
        self, run_id: str, settings: Settings, listener: Listener | None = None
    ) -> Run:
        with ExitStack() as held:
            journal = await self._take_over(run_id, held)
            seats = await self._seat(start_of(journal.events).panel, settings)
            journal.listener = listener
            journal.append(RunResumed(settings=settings))
            await journal.flush()
            return Run(journal, held.pop_all(), seats)

    async def drive(self, run: Run) -> Verdict:
        """Run the protocol from the top, to its end or to a pause, and let go of the run."""
        journal = run.journal
        task = asyncio.create_task(self._deliberate(run))
        self._driving[journal.run_id] = (run, task)
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch_for_cancels())
        with run.release:
            try:
                _finish(journal, await task)
            except asyncio.CancelledError:
                if not (run.cancelled or (run.whole and run.whole.cancelled)):
                    journal.append(RunPaused(reason="interrupted", text="It was interrupted."))
                    raise
                _finish(journal, _cancelled(journal))
            except Paused as pause:
                journal.append(RunPaused(reason="person", text=str(pause)))
            except StoreError:
                raise
            except Exception as error:
                cause = str(error) if isinstance(error, MootError) else repr(error)
                _finish(
                    journal, Verdict(status="failed", stop_reason="incomplete", stop_detail=cause)
                )
                raise
            finally:
                del self._driving[journal.run_id]
                if not self._driving:
                    self._watcher.cancel()
                    self._watcher = None
                await journal.flush()
        return verdict_of(journal.events)

    async def cancel(self, run_id: str) -> Verdict:
        """End an unfinished run, asking its driver to stop if it has one."""
        for attempt in range(int(_CANCEL_WAIT_SECONDS / _CANCEL_POLL_SECONDS)):
            try:
                async with self._amend(run_id) as journal:
                    verdict = verdict_of(journal.events)
                    if not verdict.finished:
                        _finish(journal, _cancelled(journal))
                    elif not attempt and verdict.status != "cancelled":
                        raise InputError(f"Run {run_id} has already ended as {verdict.status}.")
                return verdict_of(journal.events)
            except RunBusy:
                await asyncio.to_thread(self._store.request_cancel, run_id)
                await asyncio.sleep(_CANCEL_POLL_SECONDS)
        raise MootError(f"The process that drives run {run_id} was told to stop, but has not yet.")

    async def decide(self, run_id: str, decision: Decision) -> Verdict:
        async with self._amend(run_id) as journal:
            verdict = verdict_of(journal.events)
            if verdict.status not in ("needs_human", "decided"):
                raise InputError(f"Run {run_id} is {verdict.status}: it has nothing to decide.")
            journal.append(DecisionRecorded(decision=decision))
        return verdict_of(journal.events)

    async def say(self, run_id: str, said: Sequence[tuple[Demand, str]]) -> None:
        """Store all of a person's messages or, if one is refused, none."""
        async with self._amend(run_id) as journal:
            for message in [message_for(journal.events, kind, text) for kind, text in said]:
                journal.append(message)

    @asynccontextmanager
    async def _amend(self, run_id: str) -> AsyncIterator[Journal]:
        with ExitStack() as held:
            journal = await self._take_over(run_id, held)
            yield journal
            await journal.flush()

    async def _take_over(self, run_id: str, held: ExitStack) -> Journal:
        held.enter_context(self._store.lock(run_id))
        epoch = await asyncio.to_thread(self._store.claim, run_id)
        events = await asyncio.to_thread(self._store.events, run_id)
        return Journal(self._writer, run_id, epoch, events)

    async def _seat(self, panel: Panel, settings: Settings) -> dict[str, Seat]:
        self._find_protocol(settings.protocol)
        seats = await take_seats(panel, settings, self._models)
        check_budget(seats, settings)
        for seat in seats.values():
            self._models.get(seat)
        return seats

    async def _deliberate(self, run: Run) -> Verdict:
        journal = run.journal
        settings, parent = settings_of(journal.events), start_of(journal.events).retries
        earlier = await asyncio.to_thread(self._store.events, parent) if parent else []
        budget = run.budget or Budget(settings, of_type(CallFinished, journal.events))
        caller = Caller(journal, self._models, budget, _usable_calls(earlier))
        carry = partial(self._carry_part, run, budget)
        # The embedded model takes one call at a time, so parts side by side would all end late.
        at_once = 1 if all(seat.small for seat in run.seats.values()) else settings.parts_at_once
        parts = LocalParts(journal, budget, carry, self._store.events, at_once)
        chamber = Chamber(Minutes(journal), run.seats, budget, caller, parts)
        try:
            verdict = await self._find_protocol(settings.protocol)(chamber)
        except OutOfBudget as error:
            verdict = Verdict(status="failed", stop_reason="budget", stop_detail=str(error))
        return verdict.model_copy(update={"failures": tuple(chamber.failures) or verdict.failures})

    async def _carry_part(
        self, whole: Run, budget: Budget, run_id: str, start: RunStarted, begun: bool
    ) -> Verdict:
        part = await (
            self.reopen(run_id, start.settings) if begun else self.start(start, run_id=run_id)
        )
        part.journal.listener = partial(_pass_on_downloads, whole.journal)
        part.whole, part.budget = whole, budget.shared()
        return await self.drive(part)

    async def _watch_for_cancels(self) -> None:
        while True:
            await asyncio.sleep(_CANCEL_POLL_SECONDS)
            for run_id in await asyncio.to_thread(self._store.cancel_requests, list(self._driving)):
                if driving := self._driving.get(run_id):
                    run, task = driving
                    run.cancelled = True
                    task.cancel()


def _pass_on_downloads(whole: Journal, event: Event | Passing) -> None:
    if isinstance(event, DownloadProgress):
        whole.stream(event)


def _finish(journal: Journal, verdict: Verdict) -> None:
    if not verdict.summary:
        verdict = verdict.model_copy(update={"summary": verdict.stop_detail})
    journal.append(RunFinished(verdict=with_accounts(verdict, journal.events)))


def _cancelled(journal: Journal) -> Verdict:
    failures = tuple(event.failure for event in of_type(MemberFailed, journal.events))
    detail = "A person cancelled it."
    return Verdict(status="cancelled", stop_reason="person", stop_detail=detail, failures=failures)


def _usable_calls(events: list[Event]) -> list[CallFinished]:
    """The calls that a retry may reuse: all but those that ended in an abstention."""
    failures = [event.failure for event in of_type(MemberFailed, events)]
    failed = {(failure.stage, failure.round, failure.member) for failure in failures}
    return [
        call
        for call in of_type(CallFinished, events)
        if not call.fault and (call.key.stage, call.key.round, call.key.member) not in failed
    ]
