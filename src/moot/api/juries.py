"""Turns a case and its options into the first event of a jury or a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from moot.api.options import Options, arrange, layers_for, moot_version
from moot.core.cases import CAVEAT, JURY_SIZES, read_rule
from moot.core.errors import InputError, unknown
from moot.core.events import RunStarted
from moot.core.question import Question
from moot.core.studies import MAX_JURIES, Study, jury_seed
from moot.inputs.cases import CaseFile, check_rule, checked_size, read_case
from moot.inputs.config import Config
from moot.inputs.panel_files import Layer
from moot.inputs.seating import own_pool, settle_panel
from moot.inputs.structured import validated

CaseGiven = CaseFile | str | Path
"""A parsed case, the path of a case file, or "example"."""

DEFAULT_PAIRS = 10
_OWN = ("juries", "rule", "compare", "argument", "without")
_SET_BY_THE_CASE = ("options", "motion", "number", "documents", "follow", "then", "mode", "sides")


class JuryOptions(Options, total=False):
    """`seats` is the jury's size. Any of the last three makes a comparison."""

    juries: int
    rule: str
    compare: CaseGiven
    """Another version of the whole case, with the same verdict form."""
    argument: Mapping[str, str]
    """Another argument for a side, by the side's name."""
    without: Sequence[str]
    """Exhibits to remove, by name."""


def prepare_jury(
    given: CaseGiven, options: JuryOptions, config: Config
) -> tuple[RunStarted, tuple[str, ...]]:
    """The run's start, and its notices."""
    for name in options.keys() & set(_SET_BY_THE_CASE):
        raise InputError(f"A jury takes no {name!r}: its case says what is asked, and on what.")
    filed = _read(given)
    other, change = _other_version(filed, options)
    juries = options.get("juries", DEFAULT_PAIRS if other else 1)
    if not 1 <= juries <= MAX_JURIES:
        raise InputError(f"--juries takes 1 to {MAX_JURIES}, not {juries}.")
    shared = cast(Options, {name: value for name, value in options.items() if name not in _OWN})
    layers = layers_for(shared, config)
    if pool := own_pool(layers):
        shared["personas"] = pool  # Read once, however many juries are drawn from it.
    rule = options.get("rule", filed.case.rule)
    where = "--rule" if "rule" in options else f"{filed.source}: rule"
    shared["seats"] = _size(options.get("seats") or filed.jurors, rule, layers, len(pool))
    check_rule(rule, shared["seats"], where)
    shared["protocol"] = "study" if other or juries > 1 else "jury"
    panel, settings = arrange(shared, config)
    study = None
    if settings.protocol == "study":
        layers = layers_for(shared, config)
        seeds = (jury_seed(settings.seed or 0, number) for number in range(1, juries + 1))
        panels = tuple(settle_panel(layers, "jury", seed) for seed in seeds)
        study = Study(juries=panels, other=other and _question(other, rule), change=change)
        panel = panels[0]
    start = RunStarted(
        question=_question(filed, rule),
        panel=panel,
        settings=settings,
        study=study,
        moot_version=moot_version(),
    )
    return start, (CAVEAT, *filed.notices)


def _read(given: CaseGiven) -> CaseFile:
    return given if isinstance(given, CaseFile) else read_case(given)


def _size(stated: int | None, rule: str, layers: Sequence[Layer], personas: int) -> int:
    """As stated; else what the rule, the personas or the panel imply; else six."""
    if stated:
        return checked_size(stated)
    try:
        _, among = read_rule(rule) or (0, 0)
    except ValueError:
        among = 0  # The check of the rule reports it.
    panels = (layer.seats or len(layer.members) or len(layer.models) for layer in layers)
    return next((size for size in (among, personas, *panels) if size in JURY_SIZES), JURY_SIZES[0])


def _question(filed: CaseFile, rule: str) -> Question:
    deciding = filed.case.deciding
    question = {
        "text": deciding.text,
        "kind": "choice",
        "options": deciding.choices,
        "documents": filed.exhibits,
        "case": filed.case.model_copy(update={"rule": rule}),
    }
    return validated(Question, question, filed.source)


def _other_version(filed: CaseFile, options: JuryOptions) -> tuple[CaseFile | None, str]:
    """The case to compare with, and how it differs."""
    other, changes = filed, []
    if "compare" in options:
        other = _read(options["compare"])
        for name in ("form", "sides", "rule"):
            if getattr(other.case, name) != getattr(filed.case, name):
                raise InputError(
                    f"{other.source}: {name}: This differs from {filed.source}, so the verdicts "
                    "can't be compared. Make it the same."
                )
        changes.append(f"as in {Path(other.source).name}")
    arguments, exhibits = dict(other.case.arguments), {e.name: e for e in other.exhibits}
    for side, argument in options.get("argument", {}).items():
        if not argument.strip():
            raise InputError(f"The other argument for {side} is empty.")
        arguments[side := _named(side, list(arguments), "side", other.source)] = argument
        changes.append(f"with another argument for {side}")
    removed = options.get("without", ())
    for name in [removed] if isinstance(removed, str) else removed:
        del exhibits[name := _named(name, list(exhibits), "exhibit", other.source)]
        changes.append(f"without {name}")
    case = other.case.model_copy(update={"arguments": arguments})
    other = other.model_copy(update={"case": case, "exhibits": tuple(exhibits.values())})
    return other if changes else None, ", ".join(changes)


def _named(name: str, known: Sequence[str], kind: str, source: str) -> str:
    for each in known:
        if each.casefold() == name.strip().casefold():
            return each
    raise InputError(f"{source}: {unknown(kind, name, known) if known else f'It has no {kind}.'}")
