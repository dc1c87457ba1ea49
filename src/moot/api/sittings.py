"""An evaluation's runs. Their ids follow from what they ask, so that none is paid for twice."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Any

from moot.api.desk import RESUME_SETTINGS, Desk
from moot.core.evaluations import EVALUATION
from moot.core.events import CallFinished, Event, PartReported, RunStarted
from moot.core.history import of_type, reports_of, told_of, verdict_of
from moot.core.panel import Panel
from moot.core.question import Question
from moot.core.settings import Settings
from moot.core.verdict import Usage, Verdict, total_usage
from moot.engine.budget import Budget, spent_on
from moot.store.journal import Listener

_LIMITS = (*RESUME_SETTINGS, "parts_at_once")
_SHAPE_AN_ANSWER = (
    *("seed", "repairs", "temperature", "reasoning_effort"),
    *("max_words", "max_tokens", "small_max_words"),
)


@dataclass(frozen=True)
class Sitting:
    """A stored run, less its prompts and replies."""

    verdict: Verdict
    calls: Sequence[CallFinished]
    """A reused call shows what it first cost, since the method would have had to make it."""

    @property
    def complete(self) -> bool:
        verdict = self.verdict
        cut_short = verdict.stop_reason in ("budget", "incomplete") or verdict.status == "cancelled"
        return verdict.finished and not cut_short

    def usage(self, member: str | None = None) -> Usage:
        return total_usage(call.usage for call in self.calls if member in (None, call.key.member))


def blind_vote(start: RunStarted) -> RunStarted:
    """Less all that has no bearing on a blind answer, so that changing it asks nobody again."""
    kept = start.settings.model_dump(include={*_LIMITS, *_SHAPE_AN_ANSWER})
    members = start.panel.members
    chair = members[0].model_copy(update={"name": "Chair of the evaluation"})
    panel = Panel(members=members, chair=chair, judge="rules")
    return start.model_copy(update={"panel": panel, "settings": Settings(protocol="vote", **kept)})


def run_id_for(start: RunStarted, *more: object) -> str:
    """Limits are left out, and so are defaults, so that a later version finds the same runs."""
    accounts = {"price", "api_key_env"}
    left_out: dict[str, Any] = {
        "moot_version": True,
        "settings": set(_LIMITS),
        "panel": {"members": {"__all__": accounts}, "chair": accounts, "judge_price": True},
    }
    asked = start.model_dump_json(exclude=left_out, exclude_defaults=True)
    return sha256(f"{asked} {more}".encode()).hexdigest()[:16]


class Sittings:
    """They share one budget, and are parts of one run, which is all that listings show."""

    def __init__(
        self, desk: Desk, blind: RunStarted, listener: Listener | None, *, retry_failed: bool
    ) -> None:
        """`blind` gives the panel and the limits."""
        models = ", ".join(member.name for member in blind.panel.members)
        self._whole = RunStarted(
            question=Question(text=f"Labelled questions put to {models}"),
            panel=blind.panel,
            settings=blind.settings.model_copy(update={"protocol": EVALUATION}),
            moot_version=blind.moot_version,
        )
        self.run_id = run_id_for(self._whole)[:12]
        self.budget = Budget(blind.settings, ())
        self._desk, self._listener, self._retry_failed = desk, listener, retry_failed
        self._stored: dict[str, Sitting | None] = {}
        self._paid: dict[tuple[object, str], Usage] = {}
        self._carried: set[str] = set()

    @property
    def spent(self) -> Usage:
        return total_usage(each.verdict.usage for each in self._stored.values() if each)

    async def open(self) -> None:
        runner = self._desk.runner
        if not await asyncio.to_thread(self._desk.store.events, self.run_id):
            await runner.drive(await runner.start(self._whole, run_id=self.run_id))

    async def close(self) -> None:
        """Tell the whole what its parts have used."""
        runner = self._desk.runner
        events = await asyncio.to_thread(self._desk.store.events, self.run_id)
        told = {part: report.usage for part, report in reports_of(events).items()}
        verdicts = [each.verdict for each in self._stored.values() if each]
        if news := [v for v in verdicts if told.get(v.run_id) != v.usage]:
            numbers = {part: n for n, part in enumerate(told | {v.run_id: 0 for v in news}, 1)}
            run = await runner.reopen(self.run_id, self._whole.settings)
            for verdict in news:
                place = {"number": numbers[verdict.run_id], "parts": len(numbers)}
                run.journal.append(PartReported(part=verdict.run_id, **place, **told_of(verdict)))
            await runner.drive(run)

    async def find(self, start: RunStarted) -> tuple[str, Sitting | None, Sitting | None]:
        """The run to go by, what is stored of it, and the run that it retries, if any."""
        earlier = None
        for attempt in count():
            run_id = run_id_for(start, self.run_id, attempt)
            if not (found := await self._read(run_id)):
                break
            earlier, latest = found, (run_id, found, earlier)
        if earlier and not self._to_retry(earlier):
            return latest
        return run_id, None, earlier

    async def hold(self, start: RunStarted) -> Sitting:
        """Carry out the run, or what is left of it."""
        run_id, stored, earlier = await self.find(start)
        if stored and stored.complete:
            return stored
        runner = self._desk.runner
        self._carried.add(run_id)
        if stored:
            run = await runner.reopen(run_id, start.settings, self._listener)
        else:
            retries = earlier.verdict.run_id if earlier else start.retries
            start = start.model_copy(update={"part_of": self.run_id, "retries": retries})
            run = await runner.start(start, (), self._listener, run_id)
        run.budget = self.budget.shared()
        try:
            await runner.drive(run)
        finally:
            sitting = self._keep(run_id, run.journal.events)
        return sitting

    def _to_retry(self, sitting: Sitting) -> bool:
        """Once for each command: always if nobody answered, and on request if somebody didn't."""
        verdict = sitting.verdict
        if not sitting.complete or verdict.run_id in self._carried:
            return False
        return verdict.status == "failed" or (self._retry_failed and bool(verdict.failures))

    async def _read(self, run_id: str) -> Sitting | None:
        if run_id not in self._stored:
            events = await asyncio.to_thread(self._desk.store.events, run_id)
            self._stored[run_id] = self._keep(run_id, events) if events else None
            self.budget.count(spent_on(of_type(CallFinished, events)))
        return self._stored[run_id]

    def _keep(self, run_id: str, events: Sequence[Event]) -> Sitting:
        calls = []
        for call in of_type(CallFinished, events):
            identity = (call.key, call.request_hash)
            if not call.reused:
                self._paid[identity] = call.usage
            calls.append(call.model_copy(update={"steps": (), "usage": self._paid[identity]}))
        sitting = self._stored[run_id] = Sitting(verdict_of(events), calls)
        return sitting
