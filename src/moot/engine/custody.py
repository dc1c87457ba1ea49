"""Who holds a run, and what can be done to one without driving it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress

from moot.core.errors import InputError, MootError
from moot.core.events import DecisionRecorded, Demand, MemberFailed, RunFinished
from moot.core.history import of_type, reports_of, told_of, verdict_of, with_accounts
from moot.core.messages import message_for
from moot.core.verdict import Decision, Verdict
from moot.store.appending import TakenOver
from moot.store.journal import Journal, Writer
from moot.store.store import RunBusy, Store, UnknownRun

POLL_SECONDS = 0.25
_CANCEL_WAIT_SECONDS = 10


def crashed(cause: str) -> Verdict:
    return Verdict(status="failed", stop_reason="incomplete", stop_detail=cause)


def cancelled(journal: Journal) -> Verdict:
    failures = tuple(event.failure for event in of_type(MemberFailed, journal.events))
    detail = "A person cancelled it."
    return Verdict(status="cancelled", stop_reason="person", stop_detail=detail, failures=failures)


def finish(journal: Journal, verdict: Verdict) -> None:
    verdict = verdict.model_copy(update={"summary": verdict.summary or verdict.stop_detail})
    journal.append(RunFinished(verdict=with_accounts(verdict, journal.events)))


class Custody:
    """A process holds a run by a lock, and a worker by its job. The epoch backs up both."""

    def __init__(self, store: Store) -> None:
        self.writer = Writer(store)
        self._store = store

    async def create(
        self, run_id: str, held: ExitStack, *, queued: bool, whole: Journal | None = None
    ) -> Journal:
        if not queued:
            await self._lock(run_id, held, whole)
        return Journal(self.writer, run_id, queued=queued, whole=whole.fence if whole else None)

    async def take_over(
        self,
        run_id: str,
        held: ExitStack,
        *,
        queued: bool = False,
        whole: Journal | None = None,
        from_workers: bool = False,
    ) -> Journal:
        await self._lock(run_id, held, whole)
        store, fence = self._store, whole.fence if whole else None
        epoch = await asyncio.to_thread(store.claim, run_id, from_workers=from_workers, whole=fence)
        events = await asyncio.to_thread(store.events, run_id)
        return Journal(self.writer, run_id, epoch, events, queued=queued, whole=fence)

    async def of_job(self, run_id: str, epoch: int) -> Journal:
        events = await asyncio.to_thread(self._store.events, run_id)
        return Journal(self.writer, run_id, epoch, events, queued=True)

    async def cancel(self, run_id: str) -> Verdict:
        """End an unfinished run. A process that drives it is asked to; a worker is fenced off."""
        for attempt in range(int(_CANCEL_WAIT_SECONDS / POLL_SECONDS)):
            try:
                async with self._amend(run_id, from_workers=True) as journal:
                    verdict = verdict_of(journal.events)
                    if not verdict.finished:
                        await self.end(journal, cancelled(journal))
                    elif not attempt and verdict.status != "cancelled":
                        raise InputError(f"Run {run_id} has already ended as {verdict.status}.")
                return verdict_of(journal.events)
            except RunBusy:
                await asyncio.to_thread(self._store.request_cancel, run_id)
                await asyncio.sleep(POLL_SECONDS)
            except TakenOver:
                continue
        raise MootError(f"The process that drives run {run_id} was told to stop, but has not yet.")

    async def end(self, journal: Journal, verdict: Verdict) -> None:
        """Finish a run that nobody is driving, and first the parts that it left unfinished."""
        for report in reports_of(journal.events).values():
            with suppress(UnknownRun), ExitStack() as held:
                if report.status in ("running", "paused"):
                    part = await self.take_over(report.part, held, whole=journal, from_workers=True)
                    if not verdict_of(part.events).finished:
                        finish(part, cancelled(part))
                        await part.flush()
                    journal.append(report.model_copy(update=told_of(verdict_of(part.events))))
        finish(journal, verdict)
        await journal.flush()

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
    async def _amend(self, run_id: str, from_workers: bool = False) -> AsyncIterator[Journal]:
        with ExitStack() as held:
            journal = await self.take_over(run_id, held, from_workers=from_workers)
            yield journal
            await journal.flush()

    async def _lock(self, run_id: str, held: ExitStack, whole: Journal | None) -> None:
        # A worker's parts take no lock, which a frozen worker would keep from its successor.
        if not (whole and whole.queued):
            held.enter_context(await asyncio.to_thread(self._store.lock, run_id))
