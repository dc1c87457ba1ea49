"""Starts, resumes and drives runs."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

from moot.core.errors import MootError
from moot.core.events import (
    CallFinished,
    DownloadProgress,
    Event,
    Notice,
    Passing,
    RunPaused,
    RunResumed,
    RunStarted,
)
from moot.core.history import of_type, settings_of, start_of, verdict_of
from moot.core.panel import Panel
from moot.core.settings import Settings
from moot.core.verdict import Verdict
from moot.engine.abreast import runs_at_once
from moot.engine.budget import Budget, OutOfBudget
from moot.engine.caller import Caller, reusable_calls
from moot.engine.chamber import Chamber, Protocol
from moot.engine.custody import POLL_SECONDS, Custody, cancelled, crashed, finish
from moot.engine.minutes import Minutes, Paused
from moot.engine.parts import Parts
from moot.engine.seats import Models, Seat, check_budget, notices, take_seats
from moot.engine.spreading import Spread
from moot.store.appending import TakenOver
from moot.store.database import StoreError
from moot.store.journal import BRIEF_PATIENCE, Journal, Listener
from moot.store.receipts import Receipt
from moot.store.store import Store
from moot.store.wakeups import Wakeups


@dataclass(eq=False)
class Run:
    """A run that this process holds, and no other can drive until `release` is closed."""

    journal: Journal
    seats: Mapping[str, Seat]
    release: ExitStack = field(default_factory=ExitStack)
    cancelled: bool = False
    lost: bool = False
    whole: "Run | None" = None
    """The run that this one is a part of."""
    budget: Budget | None = None
    """A part's share in the budget of the whole."""


class Runner:
    def __init__(self, store: Store, models: Models, find_protocol: Callable[[str], Protocol]):
        self.custody = Custody(store)
        self.wakeups = Wakeups(store)
        self.for_workers = False
        """Runs that are started or reopened here will be driven by workers, with their keys."""
        self.patience = 15.0
        """Seconds for which a run that is being driven waits for an unavailable store."""
        self._store = store
        self._models = models
        self._find_protocol = find_protocol
        self._driving: dict[Run, asyncio.Task[Verdict]] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def start(
        self,
        start: RunStarted,
        notes: tuple[str, ...] = (),
        listener: Listener | None = None,
        run_id: str | None = None,
        whole: Journal | None = None,
        receipt: Receipt | None = None,
    ) -> Run:
        """Check that the panel can sit, and store the run. `drive` then carries it out."""
        seats = await self.seat(start.panel, start.settings)
        with ExitStack() as held:
            run_id = run_id or secrets.token_hex(6)
            journal = await self.custody.create(run_id, held, queued=self.for_workers, whole=whole)
            journal.listener, journal.receipt = listener, receipt
            journal.append(start)
            for text in (*notes, *notices(seats, start.settings)):
                journal.append(Notice(text=text))
            await journal.flush()
            return Run(journal, seats, held.pop_all())

    async def reopen(
        self,
        run_id: str,
        settings: Settings,
        listener: Listener | None = None,
        whole: Journal | None = None,
    ) -> Run:
        with ExitStack() as held:
            queued = self.for_workers
            journal = await self.custody.take_over(run_id, held, queued=queued, whole=whole)
            seats = await self.seat(start_of(journal.events).panel, settings)
            journal.listener = listener
            journal.append(RunResumed(settings=settings))
            await journal.flush()
            return Run(journal, seats, held.pop_all())

    async def seat(self, panel: Panel, settings: Settings) -> dict[str, Seat]:
        """Refuses a panel that can't sit."""
        self._find_protocol(settings.protocol)
        seats = await take_seats(panel, settings, self._models)
        check_budget(seats, settings)
        for seat in () if self.for_workers else seats.values():
            self._models.get(seat)
        return seats

    async def drive(self, run: Run) -> Verdict:
        """Run the protocol from the top, to its end or to a pause, and let go of the run."""
        journal = run.journal
        journal.patience = self.patience
        task = self._driving[run] = asyncio.create_task(self._deliberate(run))
        self._watcher = self._watcher or asyncio.create_task(self._watch())
        with run.release:
            try:
                finish(journal, await task)
            except asyncio.CancelledError:
                if run.lost:
                    raise TakenOver(journal.run_id) from None
                if not (run.cancelled or (run.whole and run.whole.cancelled)):
                    journal.patience = BRIEF_PATIENCE
                    if not journal.queued:  # Else it is still running, for the next worker.
                        journal.append(RunPaused(reason="interrupted", text="It was interrupted."))
                    raise
                await self.custody.end(journal, cancelled(journal))
            except Paused as pause:
                journal.append(RunPaused(reason="person", text=str(pause)))
            except StoreError:
                raise
            except Exception as error:
                cause = str(error) if isinstance(error, MootError) else repr(error)
                await self.custody.end(journal, crashed(cause))
                raise
            finally:
                del self._driving[run]
                if not self._driving:
                    self._watcher.cancel()
                    self._watcher = None
                await journal.flush()
        return verdict_of(journal.events)

    async def _deliberate(self, run: Run) -> Verdict:
        journal = run.journal
        settings, start = settings_of(journal.events), start_of(journal.events)
        earlier = (
            await asyncio.to_thread(self._store.events, start.retries) if start.retries else []
        )
        budget = run.budget or Budget(settings, of_type(CallFinished, journal.events))
        caller = Caller(journal, self._models, budget, reusable_calls(earlier))
        carry = partial(self._carry_part, run, budget)
        spread = None
        if journal.queued and start.study:
            spread = Spread(self._store, self.custody, self.wakeups, journal, run.seats)
        at_once = settings.parts_at_once if spread else runs_at_once(run.seats, settings)
        parts = Parts(journal, budget, carry, self._store.events, at_once, spread)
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
            self.reopen(run_id, start.settings, whole=whole.journal)
            if begun
            else self.start(start, run_id=run_id, whole=whole.journal)
        )
        part.journal.listener = partial(_pass_on_downloads, whole.journal)
        part.whole, part.budget = whole, budget.shared()
        return await self.drive(part)

    async def _watch(self) -> None:
        """Stops the runs that someone has asked to cancel, or has taken from this process."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            runs = {run.journal.fence: run for run in self._driving}
            with suppress(StoreError):
                asked, lost = await asyncio.to_thread(self._store.interruptions, runs.keys())
                for fence in asked | lost:
                    run = runs[fence]
                    if run in self._driving:
                        run.cancelled, run.lost = fence in asked, fence in lost
                        self._driving[run].cancel()


def _pass_on_downloads(whole: Journal, event: Event | Passing) -> None:
    if isinstance(event, DownloadProgress):
        whole.stream(event)
