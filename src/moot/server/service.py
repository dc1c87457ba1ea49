"""The one object behind every route and tool. It takes runs by their whole ids only."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, Self, TypeVar

from anyio import to_thread
from pydantic_core import to_json

from moot.api.desk import Desk
from moot.api.options import changed
from moot.core.errors import InputError, MootError
from moot.core.events import Event, Passing, RunFinished
from moot.core.history import settings_of, verdict_of
from moot.core.verdict import Verdict
from moot.engine.plan import Plan, make_plan
from moot.engine.runner import Run
from moot.inputs.documents import read_document
from moot.reports.advice import without_flags
from moot.server.admission import Background, admit
from moot.server.auditing import Auditor
from moot.server.carrier import Carrier
from moot.server.following import follow
from moot.server.limits import Busy, Conflict
from moot.server.logs import log
from moot.server.offer import Offer
from moot.server.requests import DecisionRequest, MessageRequest, Spending, Starting
from moot.server.telemetry import Telemetry
from moot.store import progress, receipts, uploads
from moot.store.appending import TakenOver
from moot.store.receipts import Receipt
from moot.store.store import RunBusy, UnknownRun

T = TypeVar("T")
Link = Callable[[str], None]
"""Files a new run's id before it begins."""

_LETTING_GO_SECONDS = (0.02, 0.1, 0.5)


class Service:
    """Use it with `async with`: entering resumes unfinished runs, and leaving hands them over."""

    def __init__(self, desk: Desk, offer: Offer, carrier: Carrier) -> None:
        self.desk = desk
        self.store = desk.store
        self.offer = offer
        self.audit = Auditor(desk, offer)
        self.telemetry = Telemetry(desk)
        self._wakeups = desk.runner.wakeups
        self._carrier = carrier
        self._detached: set[asyncio.Task[Any]] = set()

    async def __aenter__(self) -> Self:
        for run_id in await self._carrier.left_behind():
            try:
                if not (await self.standing(run_id)).verdict.awaits:
                    await self._reopen(run_id, Spending())
            except RunBusy:
                continue
            except MootError as error:
                log.warning("It can't be resumed: %s", error, extra={"run_id": run_id})
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.hand_over()

    async def hand_over(self) -> None:
        """Interrupt the runs, for the next server to resume."""
        await asyncio.gather(*self._detached, return_exceptions=True)
        await self._carrier.aclose()

    async def start(
        self,
        request: Starting,
        background: Background | None = None,
        *,
        key: str | None = None,
        link: Link | None = None,
    ) -> Verdict:
        """`key` is an idempotency key: the same request with it again gets the same run."""
        given = background or Background()
        receipt = None if key is None else Receipt.of(key, to_json([request, given]).decode())

        async def store_run() -> Run:
            admitted = await asyncio.to_thread(admit, self.desk, self.offer, request, given)
            run = await self.desk.runner.start(admitted.start, admitted.notices, receipt=receipt)
            run.journal.watched = request.stream_text
            return run

        try:
            return await self._repeated(receipt) or await self._apart(self._launch(store_run, link))
        except TakenOver:  # The same request came twice at once, and the other was stored.
            if earlier := await self._repeated(receipt):
                return earlier
            raise

    async def plan(self, request: Starting) -> Plan:
        admitted = await asyncio.to_thread(admit, self.desk, self.offer, request, Background())
        plan = await make_plan(admitted.start, admitted.stages, self.desk.models, admitted.notices)
        return plan.model_copy(update={"notices": tuple(map(without_flags, plan.notices))})

    async def resume(self, run_id: str, request: Spending) -> Verdict:
        """Carry on with a run that was paused, cancelled, or cut short by its budget."""
        async with self._carrier.room():
            return await self._amend(run_id, partial(self._reopen, run_id, request))

    async def retry(self, run_id: str, request: Spending) -> Verdict:
        """Ask the failed seats again, in a linked run."""
        await self.standing(run_id)
        caps = await self._caps(run_id, request)
        return await self._apart(self._launch(partial(self.desk.fork, run_id, {}, caps)))

    async def say(self, run_id: str, request: MessageRequest) -> Verdict:
        if not (verdict := (await self.standing(run_id)).verdict).awaits:
            raise Conflict(f"Run {run_id} is not waiting for a person: it is {verdict.status}.")
        speak = partial(self.desk.say, run_id, [(request.kind, request.text)])
        if not request.resume:
            await self._amend(run_id, speak)
            return await self.verdict(run_id)
        async with self._carrier.room():
            await self._amend(run_id, speak)
            return await self._amend(run_id, partial(self._reopen, run_id, Spending()))

    async def decide(self, run_id: str, request: DecisionRequest) -> Verdict:
        status = (await self.standing(run_id)).verdict.status
        if status not in ("needs_human", "decided"):
            raise Conflict(f"Run {run_id} is {status}: it has nothing to decide.")
        decide = partial(self.desk.decide, run_id, request.choice, request.reason, request.by)
        return await self._amend(run_id, decide)

    async def cancel(self, run_id: str) -> Verdict:
        await self.standing(run_id)
        try:
            return await self._apart(self.desk.runner.custody.cancel(run_id))
        except UnknownRun:
            raise
        except InputError as error:
            raise Conflict(str(error)) from None

    async def delete(self, run_id: str) -> None:
        """Remove a run for good, stopping it first if need be."""
        if (await self.standing(run_id)).verdict.status == "running":
            with suppress(Conflict):
                await self.cancel(run_id)
        await self._amend(run_id, partial(self.desk.delete, run_id))

    async def upload(self, name: str, data: bytes) -> uploads.Upload:
        told: list[str] = []
        # On anyio's threads, so that slow files leave asyncio's free for the journal.
        document = await to_thread.run_sync(read_document, name, data, told.append)
        most = self.offer.limits.uploads
        if upload := await asyncio.to_thread(uploads.add, self.store, document, told, most):
            return upload
        raise Busy(f"The server already keeps {most} uploads. Delete some, or let them expire.")

    async def standing(self, run_id: str) -> progress.Standing:
        return await asyncio.to_thread(progress.standing, self.store, run_id)

    async def events(self, run_id: str) -> list[Event]:
        return (await asyncio.to_thread(progress.tail, self.store, run_id, 0))[0]

    async def verdict(self, run_id: str) -> Verdict:
        """For an unfinished run, with what it has used so far."""
        verdict = (await self.standing(run_id)).verdict
        return verdict if verdict.finished else verdict_of(await self.events(run_id))

    def follow(
        self, run_id: str, after: int = 0, *, text: bool = False, through_pauses: bool = False
    ) -> aclosing[AsyncGenerator[Event | Passing, None]]:
        """Every stored event past `after`, once and in order, until the run ends or pauses.

        `text` adds replies as they arrive and downloads, if this process is driving the run.
        """
        sources = (self.store, self._wakeups, self._carrier.live)
        return aclosing(follow(*sources, run_id, after, text=text, through_pauses=through_pauses))

    async def outcome(self, run_id: str) -> Verdict:
        """Wait for the run to end or pause."""
        last = None
        async with self.follow(run_id) as events:
            async for event in events:
                last = event
        return last.verdict if isinstance(last, RunFinished) else await self.verdict(run_id)

    async def _launch(
        self, store_run: Callable[[], Awaitable[Run]], link: Link | None = None
    ) -> Verdict:
        async with self._carrier.room():
            run = await store_run()
            run_id = run.journal.run_id
            try:
                await run.journal.flush()
                if link:
                    await asyncio.to_thread(link, run_id)
            except Exception:
                run.release.close()
                await asyncio.to_thread(self.store.delete, run_id, from_workers=True)
                raise
            await self._carrier.carry(run)
            return verdict_of(run.journal.events)

    async def _repeated(self, receipt: Receipt | None) -> Verdict | None:
        if receipt is None:
            return None
        run_id = await asyncio.to_thread(receipts.find, self.store.database, receipt)
        return await self.verdict(run_id) if run_id else None

    async def _reopen(self, run_id: str, request: Spending) -> Verdict:
        run = await self.desk.reopen(run_id, await self._caps(run_id, request))
        if isinstance(run, Verdict):
            raise Conflict(f"Run {run_id} is {run.status}, and has nothing left to do.")
        await self._carrier.carry(run)
        return verdict_of(run.journal.events)

    async def _caps(self, run_id: str, request: Spending) -> dict[str, object]:
        return self.offer.caps(changed(settings_of(await self.events(run_id)), dict(request)))

    async def _amend(self, run_id: str, change: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """A driver stores a run's last event just before it lets go, so wait for that moment."""
        for seconds in _LETTING_GO_SECONDS:
            await self.standing(run_id)
            try:
                result = await self._apart(change())
            except RunBusy:
                if (await self.standing(run_id)).verdict.status == "running":
                    break
                await asyncio.sleep(seconds)
            else:
                self._wakeups.wake(run_id)
                return result
        raise Conflict(f"Run {run_id} is under way. Wait for it, or cancel it.")

    async def _apart(self, work: Coroutine[Any, Any, T]) -> T:
        """Finish the work even if the caller gives up, or a run could be held and never driven."""
        task = asyncio.create_task(work)
        self._detached.add(task)
        task.add_done_callback(self._detached.discard)
        return await asyncio.shield(task)
