"""Turns a finished run into the first event of its retry."""

from collections.abc import Mapping, Sequence

from moot.api.options import changed, moot_version
from moot.core.errors import InputError, unknown
from moot.core.events import Event, JudgeFailed, RunStarted
from moot.core.history import of_type, settings_of, start_of, verdict_of
from moot.core.panel import Member, Panel
from moot.inputs.calibrations import seated


def prepare_retry(
    events: Sequence[Event], swap: Mapping[str, str], settings: Mapping[str, object]
) -> RunStarted:
    verdict, earlier = verdict_of(events), start_of(events)
    if not verdict.finished:
        raise InputError(f"Run {verdict.run_id} has not ended. Resume it first.")
    if not (verdict.failures or swap or of_type(JudgeFailed, events)):
        raise InputError(f"No seat failed in run {verdict.run_id}, so there is none to retry.")
    if swap and earlier.study:
        raise InputError("A study's seats can't be swapped. Start it again with other models.")
    panel = _swapped(earlier.panel, swap)
    models = [member.model for member in panel.members]
    return RunStarted(
        question=earlier.question,
        study=earlier.study,
        panel=panel,
        calibration=earlier.calibration and seated(earlier.calibration, models),
        settings=changed(settings_of(events), settings),
        follows=earlier.follows,
        retries=verdict.run_id,
        moot_version=moot_version(),
    )


def _swapped(panel: Panel, swap: Mapping[str, str]) -> Panel:
    names = [member.name for member in (*panel.members, panel.chair)]
    for name in swap.keys() - set(names):
        raise unknown("member", name, names)

    def reseat(member: Member) -> Member:
        if member.name not in swap:
            return member
        return member.model_copy(
            update={"model": swap[member.name], "price": None, "api_key_env": None}
        )

    members = tuple(map(reseat, panel.members))
    return panel.model_copy(update={"members": members, "chair": reseat(panel.chair)})
