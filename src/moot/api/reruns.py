"""Puts a finished run's question to the same panel again, under other seeds."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from moot.api.desk import Desk
from moot.api.options import changed, moot_version
from moot.core.errors import InputError
from moot.core.events import CallFinished, Event, RunFinished, RunStarted
from moot.core.history import of_type, settings_of, start_of, verdict_of
from moot.core.verdict import Verdict
from moot.engine.abreast import abreast, runs_at_once
from moot.engine.plan import Plan, repeated
from moot.evaluation.replay_record import panels_verdict
from moot.evaluation.stability import CUT_SHORT, Reruns, compare_reruns

MAX_SEEDS = 100


class Rerunner:
    """A rerun's id follows from the run's and its seed, so asking again pays for none twice.

    `budget` and `max_calls` are for all the reruns together. Each also keeps the run's own limits.
    """

    def __init__(
        self,
        desk: Desk,
        events: Sequence[Event],
        seeds: int,
        budget: float | None = None,
        max_calls: int | None = None,
    ) -> None:
        self._desk, self._first, self._start = desk, panels_verdict(events), start_of(events)
        self._settings = settings_of(events)
        if not 1 <= seeds <= MAX_SEEDS:
            raise InputError(f"--seeds must be from 1 to {MAX_SEEDS}.")
        if self._first.protocol == "debate" and self._settings.mode != "autonomous":
            raise InputError("A person had a part in this debate, so it can't be run again alike.")
        if self._first.stop_reason in CUT_SHORT:
            run = self._first.run_id
            more = "--budget USD" if self._first.stop_reason == "budget" else "--retry-failed"
            raise InputError(f"Run {run} was cut short. Finish it first: moot resume {run} {more}")
        changed(self._settings, {"budget": budget, "max_calls": max_calls})  # Refuses bad limits.
        self._budget, self._max_calls = budget, max_calls
        draw = Random(f"reruns {self._settings.seed}")
        self._done: dict[int, Verdict | None] = {draw.randrange(2**31): None for _ in range(seeds)}
        self._calls: dict[int, list[CallFinished]] = {}

    async def plan(self) -> Plan:
        """For the reruns that have not finished yet."""
        left = len(await self._unfinished())
        one = await self._desk.plan_start(self._start_for(0, {}), ())
        notices = [f"This is for {left} of {len(self._done)} reruns."]
        if (self._max_calls is not None and one.calls * left > self._max_calls) or (
            self._budget is not None and (one.likely_cost or 0) * left > self._budget
        ):
            notices.append("The limit may leave no room for some of them.")
        return repeated(one.protocol, [one], left, notices)

    async def run(self, on_done: Callable[[int, Verdict], None] = lambda *_: None) -> Reruns:
        unfinished = await self._unfinished()
        waiting, at_once = iter(unfinished), 1
        # Under a limit they go one by one, so that each knows what the others left.
        if unfinished and (self._budget, self._max_calls) == (None, None):
            seats = await self._desk.runner.seat(self._start.panel, self._settings)
            at_once = runs_at_once(seats, self._settings)

        async def work(_: int) -> None:
            for seed in waiting:
                if (limits := self._room(seed)) is not None:
                    verdict = await self._carry_out(seed, limits)
                    self._note(seed, await self._desk.events(verdict.run_id))
                    on_done(seed, verdict)

        await abreast(work, at_once)
        return compare_reruns(self._first, self._settings, self._done)

    async def _unfinished(self) -> list[int]:
        for seed in self._done:
            with suppress(InputError):  # It has not been begun.
                self._note(seed, await self._desk.events(self._id(seed)))
        return [
            seed
            for seed, verdict in self._done.items()
            if not verdict
            or verdict.status in ("running", "paused", "cancelled")
            or verdict.stop_reason == "budget"
        ]

    def _note(self, seed: int, events: Sequence[Event]) -> None:
        """What a person decided afterwards is not the panel's verdict."""
        verdict = verdict_of(events)
        self._done[seed] = of_type(RunFinished, events)[-1].verdict if verdict.decision else verdict
        self._calls[seed] = of_type(CallFinished, events)

    def _room(self, seed: int) -> dict[str, object] | None:
        """One rerun's limits, or None if they leave less than the first run took."""
        others = [call for each, calls in self._calls.items() if each != seed for call in calls]
        own, usual = self._settings, self._first.usage
        limits: dict[str, object] = {}
        if self._max_calls is not None:
            if (calls := self._max_calls - len(others)) < max(usual.calls, 1):
                return None
            limits["max_calls"] = min(calls, own.max_calls or calls)
        if self._budget is not None:
            if (money := self._budget - sum(call.charged for call in others)) < usual.known_cost:
                return None
            limits["budget"] = money if own.budget is None else min(money, own.budget)
        return limits

    async def _carry_out(self, seed: int, limits: dict[str, object]) -> Verdict:
        runner, start = self._desk.runner, self._start_for(seed, limits)
        if self._done[seed]:
            return await runner.drive(await runner.reopen(self._id(seed), start.settings))
        note = f"This is run {self._first.run_id} again, under the seed {seed}."
        return await runner.drive(await runner.start(start, (note,), run_id=self._id(seed)))

    def _start_for(self, seed: int, limits: dict[str, object]) -> RunStarted:
        return self._start.model_copy(
            update={
                "settings": changed(self._settings, {"seed": seed, **limits}),
                "follows": self._first.run_id,
                "retries": None,
                "part_of": None,
                "moot_version": moot_version(),
            }
        )

    def _id(self, seed: int) -> str:
        return _rerun_id(self._first.run_id, seed)


async def run_under_review(desk: Desk, run: str) -> list[Event]:
    """Reruns are newer than the run that they test, but "last" still means that run."""
    events = await desk.events(run)
    start = start_of(events)
    if run == "last" and start.run_id == _rerun_id(start.follows, start.settings.seed):
        with suppress(InputError):  # It has been deleted.
            return await desk.events(str(start.follows))
    return events


def _rerun_id(run: str | None, seed: int | None) -> str:
    return hashlib.sha256(f"{run} seed {seed}".encode()).hexdigest()[:12]
