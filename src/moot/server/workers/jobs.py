"""What a worker does with one job: drive its run, or hand it back."""

import asyncio
import math
from contextlib import suppress

from procrastinate import JobContext

from moot.api.desk import Desk
from moot.core.errors import MootError
from moot.core.events import Notice, RunResumed, RunStarted, StageStarted
from moot.core.history import of_type, settings_of, start_of
from moot.engine.custody import crashed
from moot.engine.runner import Run
from moot.server.logs import log, log_fault
from moot.store import queue
from moot.store.database import StoreError
from moot.store.journal import Journal


class Jobs:
    def __init__(self, desk: Desk) -> None:
        desk.runner.patience = math.inf  # Replies that were paid for wait out an outage.
        self.held: dict[int, asyncio.Task[None]] = {}
        self._desk = desk
        self._leaving = False

    async def carry(self, context: JobContext, run_id: str) -> None:
        """A job that ends with its run unfinished is made good by the next sweep."""
        job = context.job.id or 0
        work = self.held[job] = asyncio.create_task(self._carry(run_id, job))
        if self._leaving:
            work.cancel()
        try:
            await work
        except asyncio.CancelledError:
            with suppress(StoreError):
                await asyncio.to_thread(queue.assign, self._desk.store, run_id, job)
                log.info("Handed over.", extra={"run_id": run_id})
        except Exception as error:
            log_fault(run_id, error)
        finally:
            del self.held[job]

    async def hand_over(self, grace: float) -> None:
        """Give calls in flight this long to be journalled, and then put every run back."""
        self._leaving = True
        await self._desk.models.traffic.wind_down(grace)
        for work in self.held.values():
            work.cancel()

    async def _carry(self, run_id: str, job: int) -> None:
        runner = self._desk.runner
        if not (taken := await asyncio.to_thread(queue.take, self._desk.store, run_id, job)):
            return None
        epoch, crashes = taken
        journal = await runner.custody.of_job(run_id, epoch)
        if crashes >= queue.TRIES:
            return await self._give_up(journal, _why_given_up(journal, crashes))
        settings = settings_of(journal.events)
        try:
            seats = await runner.seat(start_of(journal.events).panel, settings)
        except MootError as error:
            return await self._give_up(journal, f"A worker could not take it up. {error}")
        log.info("Taken up.", extra={"run_id": run_id, "job": job, "crashes": crashes})
        if not isinstance(journal.events[-1], RunStarted | RunResumed | Notice):
            journal.append(RunResumed(settings=settings))
        await runner.drive(Run(journal, seats))
        return None

    async def _give_up(self, journal: Journal, cause: str) -> None:
        log.error("%s", cause, extra={"run_id": journal.run_id})
        if start_of(journal.events).part_of:
            journal.append(Notice(text=cause))  # The whole repeats its parts' notices.
        await self._desk.runner.custody.end(journal, crashed(cause))


def _why_given_up(journal: Journal, crashes: int) -> str:
    stages = of_type(StageStarted, journal.events)
    where = f"in the {stages[-1].stage} stage" if stages else "before its first stage"
    return (
        f"Its worker died or froze {crashes} times in a row {where}, with no call finished in "
        "between. It may need more memory than the workers have: see their system logs. "
        f"To try again: moot resume {start_of(journal.events).part_of or journal.run_id}"
    )
