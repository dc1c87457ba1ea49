"""Measures a panel on labelled questions, and calibrates it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from moot.api.calibrated import (
    CALIBRATED_PROTOCOLS,
    NEEDS_CALIBRATION,
    calibration_in,
    check_calibration,
    unfit_question,
)
from moot.api.desk import Desk
from moot.api.options import Options, arrange, layers_for, models_given, moot_version
from moot.api.polling import Poll, Watch
from moot.api.sittings import blind_vote
from moot.core.calibration import Calibration
from moot.core.errors import InputError, unknown
from moot.core.evaluations import EVALUATION, Evaluation
from moot.core.events import RunStarted
from moot.core.labelled import Labelled
from moot.engine.plan import Plan, make_plan, repeated, stages_of
from moot.evaluation.answers import Gathered, replayed
from moot.evaluation.comparison import compare, rules_by_category
from moot.inputs.calibrations import model_name, seated
from moot.inputs.labelled import read_labelled, recorded_models
from moot.inputs.seating import settle_settings
from moot.protocols.registry import find_protocol, protocol_names

_SET_BY_THE_ROWS = ("options", "motion", "number", "documents", "follow", "then", "mode")
_WHO_SITS = ("models", "members", "seats", "panel")


class EvalOptions(Options, total=False):
    protocols: Sequence[str]
    """To compare as well. Each needs calls of its own."""
    limit: int
    """Only the first so many rows."""
    retry_failed: bool


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    gathered: Gathered


class Bench:
    """A file of labelled questions and a panel, both checked before any call."""

    def __init__(
        self, desk: Desk, path: str | Path, options: EvalOptions, watch: Watch | None = None
    ) -> None:
        for name in options.keys() & set(_SET_BY_THE_ROWS):
            raise InputError(f"An evaluation takes no {name!r}: each row says what is asked.")
        given: dict[str, Any] = dict(options)
        if (limit := given.pop("limit", None)) is not None and limit < 1:
            raise InputError(f"--limit takes 1 or more rows, not {limit}.")
        named = [*given.pop("protocols", ()), given.pop("protocol", None)]
        self._protocols: list[str] = list(dict.fromkeys(filter(None, named)))
        for name in set(self._protocols) - set(protocol_names()):
            raise unknown("protocol", name, protocol_names())
        self._retry_failed = bool(given.pop("retry_failed", False))
        self._desk, self._options, self._watch = desk, cast(Options, given), watch or Watch()
        desk.models.given |= {model.spec: model for model in models_given(options)}
        self._layers = layers_for(self._options, desk.config)
        self.rows = read_labelled(path)[:limit]
        self._recorded = recorded_models(self.rows)
        if self._recorded and (live := set(self._protocols) - {"vote", "auto"}):
            raise InputError(
                f"The answers in {path} are recorded, so there is nobody to hold a {live.pop()} "
                'with. Leave out --protocol, or remove "answers" from the rows.'
            )

    async def evaluate(self) -> Evaluation:
        settings, calibration = settle_settings(self._layers), self._calibration()
        gathered = await self._gather(calibration)
        return await asyncio.to_thread(compare, gathered, settings, calibration)

    async def calibrate(self) -> Calibrated:
        from moot.evaluation.calibrating import calibrate, check_enough  # SciPy is slow to import.

        if self._protocols or self._options.get("calibration"):
            raise InputError(
                "A calibration is learned afresh from blind answers. "
                "Leave out --protocol and --calibration."
            )
        check_enough(len(self.rows))
        gathered = await self._gather(None)
        models = [model_name(model) for model in gathered.models.values()]
        return Calibrated(await asyncio.to_thread(calibrate, gathered.answered, models), gathered)

    async def plan(self) -> Plan:
        """For the rows that have not been answered yet."""
        calibration = self._calibration() if self._options.get("calibration") else None
        if self._recorded:
            return repeated(EVALUATION, [], 0, ["The answers are recorded, so no model is called."])
        starts = self._starts(calibration)
        left = len(await self._poll(starts).waiting(self.rows))
        plans = await self._plans(starts)
        notes = [f"That is for the {left:,} of {len(self.rows):,} rows that are still to be asked."]
        if (cap := starts[0].settings.max_calls) and cap < left * sum(p.calls for p in plans):
            notes.append(f"The cap of {cap:,} calls may leave rows out.")
        return repeated(EVALUATION, plans, left, notes)

    def _calibration(self) -> Calibration | None:
        settings, calibration = settle_settings(self._layers), calibration_in(self._layers)
        if not calibration:
            if settings.max_error is not None:
                raise InputError(NEEDS_CALIBRATION)
            return None
        models = self._recorded or [m.model for m in self._start("vote").panel.members]
        calibration = seated(calibration, models)
        rules_by_category(calibration, list(map(str, range(len(models)))), settings, self.rows)
        for row in self.rows:
            if reason := unfit_question(calibration, row.question):
                raise InputError(f"{row.where}: {reason}")
        return calibration

    async def _gather(self, calibration: Calibration | None) -> Gathered:
        if not self._recorded:
            starts = self._starts(calibration)
            return await self._poll(starts).gather(
                self.rows, repeated(EVALUATION, await self._plans(starts), 1)
            )
        gathered = replayed(self.rows)
        if self._options.keys() & set(_WHO_SITS):
            note = "The rows have recorded answers, so the panel that was named was not asked."
            return replace(gathered, notices=[*gathered.notices, note])
        return gathered

    def _starts(self, calibration: Calibration | None) -> list[RunStarted]:
        """The blind vote, and then each protocol as `moot ask` would run it."""
        starts = [blind_vote(self._start("vote"))]
        for start in map(self._start, self._protocols):
            if calibration and start.settings.protocol in CALIBRATED_PROTOCOLS:
                stored = check_calibration(calibration, start.panel, start.settings)
                starts.append(start.model_copy(update={"calibration": stored}))
            else:
                unbound = start.settings.model_copy(update={"max_error": None})
                starts.append(start.model_copy(update={"settings": unbound}))
        return starts

    def _start(self, protocol: str) -> RunStarted:
        # A seed of its own would keep the same command from finding its answers again.
        seed = settle_settings(self._layers).seed or 0
        options: Options = {**self._options, "protocol": protocol, "seed": seed}
        panel, settings = arrange(options, self._desk.config)
        return RunStarted(
            question=_usual(self.rows).question,
            panel=panel,
            settings=settings.model_copy(update={"mode": "autonomous"}),
            moot_version=moot_version(),
        )

    def _poll(self, starts: Sequence[RunStarted]) -> Poll:
        protocols = dict(zip(self._protocols, starts[1:], strict=True))
        return Poll(self._desk, starts[0], protocols, self._watch, retry_failed=self._retry_failed)

    async def _plans(self, starts: Sequence[RunStarted]) -> list[Plan]:
        """Each start's plan, for the calls that the blind vote doesn't make for it."""
        plans = []
        for place, start in enumerate(starts):
            stages = stages_of(find_protocol(start.settings.protocol), start)
            if place and start.panel.members == starts[0].panel.members:
                stages = [stage for stage in stages if stage.name != "answer"]
            uncapped = start.settings.model_copy(update={"max_calls": None})
            start = start.model_copy(update={"settings": uncapped})
            plans += [await make_plan(start, stages, self._desk.models, ())] if stages else []
        return plans


def _usual(rows: Sequence[Labelled]) -> Labelled:
    return sorted(rows, key=lambda row: len(row.question.subject))[len(rows) // 2]
