"""The one way in for the Python API, the command line, the server and the workers."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from moot.api.interviews import prepare_interview
from moot.api.juries import CaseGiven, JuryOptions, prepare_jury
from moot.api.options import Options, changed, models_given, prepare
from moot.api.retries import prepare_retry
from moot.core.calls import Model
from moot.core.errors import InputError, unknown
from moot.core.evaluations import EVALUATION
from moot.core.events import (
    Demand,
    Event,
    PersonSpoke,
    RunPaused,
    RunResumed,
    RunStarted,
)
from moot.core.history import reports_of, settings_of, start_of, verdict_of, was_stopped
from moot.core.messages import decision_on
from moot.core.stats import STATS_EVENTS, Stats, gather_stats
from moot.core.verdict import Verdict
from moot.engine.chamber import Protocol
from moot.engine.plan import Plan, Stage, make_plan, stages_of
from moot.engine.runner import Run, Runner
from moot.engine.seats import Models
from moot.inputs.config import load_config
from moot.protocols.registry import find_protocol
from moot.store.journal import Listener
from moot.store.store import Store

# Changing anything else would change the prompts, and so pay for finished calls again.
RESUME_SETTINGS = ("budget", "max_calls", "timeout", "retries", "concurrency", "local_only")


class Desk:
    """One journal, and one set of connections to providers. See `Moot` for what each method means.

    Whatever begins a run only stores and holds it, so that the caller chooses who drives it.
    """

    def __init__(
        self,
        *,
        home: Path | None = None,
        models: Iterable[Model] = (),
        protocols: Mapping[str, Protocol] | None = None,
    ) -> None:
        self.config = load_config(home)
        self.models = Models(self.config.env, models)
        self._protocols = protocols or {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self.models.aclose()
        if "runner" in vars(self):
            await self.runner.wakeups.aclose()
        if "store" in vars(self):
            self.store.close()

    @cached_property
    def store(self) -> Store:
        return Store(self.config.home, self.config.database_url)

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.store, self.models, self._find_protocol)

    async def drive(self, run: Run | Verdict) -> Verdict:
        return run if isinstance(run, Verdict) else await self.runner.drive(run)

    async def start(self, question: str, options: Options, listener: Listener | None = None) -> Run:
        return await self._begin(*await self._prepare(question, options), listener)

    async def plan(self, question: str, options: Options) -> Plan:
        return await self.plan_start(*await self._prepare(question, options))

    async def start_jury(
        self, case: CaseGiven, options: JuryOptions, listener: Listener | None = None
    ) -> Run:
        return await self._begin(*await self._prepare_jury(case, options), listener)

    async def plan_jury(self, case: CaseGiven, options: JuryOptions) -> Plan:
        return await self.plan_start(*await self._prepare_jury(case, options))

    async def start_question(
        self,
        run: str,
        name: str,
        text: str,
        jury: int | None = None,
        listener: Listener | None = None,
    ) -> Run:
        read = partial(_read, self.store)
        prepared = await asyncio.to_thread(prepare_interview, read, run, name, text, jury)
        return await self._begin(*prepared, listener)

    async def reopen(
        self, run: str, settings: Mapping[str, object], listener: Listener | None = None
    ) -> Run | Verdict:
        """Take hold of a run to resume it, or give its verdict if it has nothing left to do."""
        for name in settings.keys() - set(RESUME_SETTINGS):
            raise unknown("setting for a resumed run", name, RESUME_SETTINGS)
        events = await self.events(run)
        _refuse_evaluation(events)
        if whole := start_of(events).part_of:
            raise InputError(f"That run is a part of run {whole}. Resume that one.")
        before, verdict = settings_of(events), verdict_of(events)
        after = changed(before, settings)
        has_more_room = verdict.stop_reason == "budget" and after != before
        stopped = was_stopped(verdict) or any(map(was_stopped, reports_of(events).values()))
        if verdict.decision or (verdict.finished and not (stopped or has_more_room)):
            return verdict
        return await self.runner.reopen(verdict.run_id, after, listener)

    async def fork(
        self,
        run: str,
        swap: Mapping[str, str],
        settings: Mapping[str, object],
        listener: Listener | None = None,
    ) -> Run:
        events = await self.events(run)
        _refuse_evaluation(events)
        start = prepare_retry(events, swap, settings)
        forked = await self.runner.start(start, listener=listener)
        # The person has had their say in the pauses, and is not asked again.
        pauses = [e for e in events if isinstance(e, PersonSpoke | RunPaused)]
        for event in (*pauses, RunResumed(settings=start.settings)) if pauses else ():
            forked.journal.append(event)
        return forked

    async def decide(self, run: str, choice: str, reason: str, by: str | None = None) -> Verdict:
        verdict = await self.verdict(run)
        decision = decision_on(verdict, choice, reason, by)
        return await self.runner.custody.decide(verdict.run_id, decision)

    async def say(self, run: str, said: Sequence[tuple[Demand, str]]) -> None:
        await self.runner.custody.say(await asyncio.to_thread(self.store.find, run), said)

    async def cancel(self, run: str) -> Verdict:
        return await self.runner.custody.cancel(await asyncio.to_thread(self.store.find, run))

    async def delete(self, run: str) -> str:
        start = start_of(await self.events(run))
        if run == "last" and self.store.database.shared:
            raise InputError(
                f"In a shared database the last run, {start.run_id}, may be anyone's. Give its id."
            )
        if start.part_of:
            raise InputError(f"That run is a part of run {start.part_of}. Delete that one.")
        await asyncio.to_thread(self.store.delete, start.run_id)
        return start.run_id

    async def events(self, run: str, after: int = 0) -> list[Event]:
        return await asyncio.to_thread(_read, self.store, run, after)

    async def verdict(self, run: str) -> Verdict:
        return verdict_of(await self.events(run))

    async def runs(
        self, limit: int | None = None, offset: int = 0, search: str = "", status: str = ""
    ) -> list[Verdict]:
        return await asyncio.to_thread(self.store.verdicts, limit, offset, search, status)

    async def stats(self) -> Stats:
        return await asyncio.to_thread(gather_stats, self.store.events_of_all(STATS_EVENTS))

    def _find_protocol(self, name: str) -> Protocol:
        return self._protocols.get(name) or find_protocol(name)

    def _stages(self, start: RunStarted) -> Sequence[Stage]:
        return stages_of(self._find_protocol(start.settings.protocol), start)

    async def _begin(
        self, start: RunStarted, notes: tuple[str, ...], listener: Listener | None
    ) -> Run:
        self._stages(start)  # A protocol refuses here what it could not carry out.
        return await self.runner.start(start, notes, listener)

    async def plan_start(self, start: RunStarted, notes: tuple[str, ...]) -> Plan:
        return await make_plan(start, self._stages(start), self.models, notes)

    async def _prepare_jury(
        self, case: CaseGiven, options: JuryOptions
    ) -> tuple[RunStarted, tuple[str, ...]]:
        self.models.given |= {model.spec: model for model in models_given(options)}
        return await asyncio.to_thread(prepare_jury, case, options, self.config)

    async def _prepare(self, question: str, options: Options) -> tuple[RunStarted, tuple[str, ...]]:
        self.models.given |= {model.spec: model for model in models_given(options)}
        earlier = await self.events(options["follow"]) if options.get("follow") else []
        if options.get("documents"):
            return await asyncio.to_thread(prepare, question, options, self.config, earlier)
        return prepare(question, options, self.config, earlier)


def _read(store: Store, run: str, after: int = 0) -> list[Event]:
    return store.events(store.find(run), after)


def _refuse_evaluation(events: Sequence[Event]) -> None:
    """Its run stores answers, and not the file that says which questions are left."""
    if settings_of(events).protocol == EVALUATION:
        raise InputError(
            "That run holds an evaluation's answers. To go on, run the same `moot eval` or "
            "`moot calibrate` command again, with --retry-failed to ask where a member failed."
        )
