"""Turns a question and its options into the first event of a run."""

import secrets
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, TypedDict

from moot.api.calibrated import calibration_in, under_calibration
from moot.core.calibration import Calibration
from moot.core.calls import Effort, Model
from moot.core.documents import Document
from moot.core.errors import InputError, unknown
from moot.core.events import Event, RunStarted
from moot.core.history import settings_of, start_of, verdict_of
from moot.core.panel import Member, Panel
from moot.core.personas import IN_CHARACTER, Persona
from moot.core.question import Exchange, Question
from moot.core.settings import Settings
from moot.engine.briefing import BRIEF
from moot.inputs.config import Config
from moot.inputs.documents import gather, read_documents
from moot.inputs.guides import Guide
from moot.inputs.panel_files import Layer, find_panel
from moot.inputs.seating import settle_panel, settle_settings
from moot.inputs.structured import validated
from moot.protocols.prompting import PROMPTS
from moot.protocols.registry import BUILT_IN


class Options(TypedDict, total=False):
    """How to ask. Whatever is left out comes from the environment, moot.toml or the defaults."""

    options: Sequence[str]
    motion: bool
    number: bool
    documents: Sequence[str | Path | Document]
    follow: str
    then: Sequence[str | Question]
    """Further questions for a roundtable. Text takes the first question's kind and options."""
    models: Sequence[str | Model]
    members: Sequence[Member]
    seats: int
    chair: str | Model | Member
    judge: str | Model
    panel: str | Path
    personas: str | Path | Sequence[Persona]
    quotas: Sequence[str]
    protocol: str
    min_statements: int
    max_statements: int
    rounds: int
    delphi_when: Literal["always", "differ"]
    sides: Literal["free", "assigned"]
    mode: Literal["autonomous", "supervised", "participatory"]
    tolerance: float
    calibration: str | Path | Calibration
    max_error: float
    category: str
    seed: int
    budget: float
    max_calls: int
    timeout: float
    local_only: bool
    temperature: float
    reasoning_effort: Effort
    max_words: int
    settings: Mapping[str, object]
    """Any other setting, by name."""


_ABOUT_THE_QUESTION = ("options", "motion", "number", "documents", "follow", "then")
_FOR_PERSONAS = {"personas", "quotas", "then"}


def models_given(options: Options) -> list[Model]:
    named = [*options.get("models", ()), options.get("chair"), options.get("judge")]
    return [model for model in named if model and not isinstance(model, str | Member)]


def prepare(
    text: str,
    options: Options,
    config: Config,
    earlier: Sequence[Event] = (),
    *,
    served: bool = False,
) -> tuple[RunStarted, tuple[str, ...]]:
    """The run's start, and its notices. `earlier` is the run that it follows.

    When `served`, a calibration among the options is the operator's default, not the asker's wish.
    """
    panel, settings = arrange(options, config, earlier)
    notices: list[str] = []
    given = options.get("documents", ())
    given = [given] if isinstance(given, str | Path) else given
    paths = [document for document in given if not isinstance(document, Document)]
    documents = [document for document in given if isinstance(document, Document)]
    documents += read_documents(paths, notices.append)
    history: tuple[Exchange, ...] = ()
    if earlier:
        asked = start_of(earlier).question
        documents = list(dict.fromkeys([*asked.documents, *documents]))
        history = (*asked.history, _exchange(earlier))
    question: dict[str, object] = {
        "text": text.strip(),
        "kind": _kind(options),
        "options": options.get("options") or (),
        "documents": gather(documents),
        "history": history,
    }
    alike = {name: question[name] for name in ("kind", "options")}
    further = options.get("then", ())
    question["then"] = [
        validated(Question, {"text": later.strip(), **alike}) if isinstance(later, str) else later
        for later in ([further] if isinstance(further, str) else further)
    ]
    start = RunStarted(
        question=validated(Question, question),
        panel=panel,
        settings=settings,
        follows=earlier[0].run_id if earlier else None,
        moot_version=moot_version(),
    )
    calibration = calibration_in(layers_for(options, config, earlier))
    wished = bool(options.get("calibration")) and not served
    start = under_calibration(start, calibration, notices.append, insist=wished)
    return start, tuple(notices)


def arrange(
    options: Options, config: Config, earlier: Sequence[Event] = ()
) -> tuple[Panel, Settings]:
    """Who sits and by what rules."""
    layers = layers_for(options, config, earlier)
    settings = settle_settings(layers)
    if settings.protocol in set(BUILT_IN) - {"debate"}:
        for name in options.keys() & {"mode", "sides"}:
            raise InputError(f"--{name} applies to debates. Add: --protocol debate")
    if settings.protocol in set(BUILT_IN) - set(IN_CHARACTER):
        for name in sorted(options.keys() & _FOR_PERSONAS):
            flag = "quota" if name == "quotas" else name
            raise InputError(f"--{flag} applies to roundtables. Add: --protocol roundtable")
    if settings.protocol in ("jury", "study") and options.keys() & {"calibration", "max_error"}:
        raise InputError("A jury decides by its own rule. Leave out --calibration and --max-error.")
    if settings.seed is None:
        settings = settings.model_copy(update={"seed": secrets.randbelow(2**31)})
    panel = settle_panel(layers, settings.protocol, settings.seed or 0)
    for member in (*panel.members, panel.chair):
        for name in member.templates if settings.protocol in BUILT_IN else ():
            if name not in (*PROMPTS, BRIEF.name):
                raise InputError(
                    f"{member.name}: {unknown('template', name, [*PROMPTS, BRIEF.name])}"
                )
    return panel, settings


def layers_for(options: Options, config: Config, earlier: Sequence[Event] = ()) -> list[Layer]:
    """The sources of settings, the one that wins first."""
    flags = _flags(options)
    layers = [flags, *([_inherited(earlier)] if earlier else []), config.from_env, config.from_file]
    for place, layer in enumerate(layers):
        if layer.panel:
            named = find_panel(layer.panel, config.from_file.panels)
            # Its seats rank with whatever named it. Its settings yield to the environment.
            seating = named.model_dump(exclude_unset=True, exclude=set(Settings.model_fields))
            layers.insert(-1, validated(Layer, named.settings))
            layers.insert(place + 1, validated(Layer, seating))
            break
    return layers


def guided(guide: Guide) -> tuple[str, Options]:
    """The question and the options that put a discussion guide to a roundtable."""
    first, *later = guide.questions
    return first.text, {
        "protocol": "roundtable",
        "options": first.options,
        "motion": first.kind == "motion",
        "number": first.kind == "number",
        "documents": guide.documents,
        "then": later,
    }


def changed(settings: Settings, changes: Mapping[str, object]) -> Settings:
    given = {name: value for name, value in changes.items() if value is not None}
    return validated(Settings, settings.model_dump() | given)


@cache
def moot_version() -> str:
    return version("moot")


def _flags(options: Options) -> Layer:
    values: dict[str, Any] = {**options.get("settings", {}), **options}
    values = {
        name: value
        for name, value in values.items()
        if value is not None and name not in (*_ABOUT_THE_QUESTION, "settings")
    }
    for name in values.keys() - Layer.model_fields.keys():
        raise unknown("setting", name, [*Layer.model_fields, *_ABOUT_THE_QUESTION])
    if not isinstance(values.get("models", ""), str):
        values["models"] = [_spec(model) for model in values["models"]]
    for name in values.keys() & {"chair", "judge", "panel", "personas", "calibration"}:
        values[name] = _spec(values[name])
    return validated(Layer, values)


def _spec(given: object) -> object:
    return str(given) if isinstance(given, Path) else getattr(given, "spec", given)


def _inherited(earlier: Sequence[Event]) -> Layer:
    """A follow-up goes to the same panel under the same rules, unless it says otherwise."""
    panel = start_of(earlier).panel
    settings = settings_of(earlier).model_dump(
        exclude_defaults=True, exclude={"seed", "tolerance", "sides"}
    )
    seating = {"members": panel.members, "chair": panel.chair, "judge": panel.judge}
    prices = {"prices": {panel.judge: panel.judge_price}} if panel.judge_price else {}
    calibration = {"calibration": start_of(earlier).calibration}
    return validated(Layer, settings | seating | prices | calibration)


def _exchange(earlier: Sequence[Event]) -> Exchange:
    verdict = verdict_of(earlier)
    if verdict.status not in ("decided", "needs_human"):
        raise InputError(f"Run {verdict.run_id} is {verdict.status}: it has no verdict to follow.")
    answer = verdict.summary
    if verdict.decision:
        answer = f"A person chose {verdict.decision.choice}. {verdict.decision.reason}\n\n{answer}"
    elif verdict.kind != "open" and verdict.answer is not None:
        answer = f"{verdict.answer}\n\n{answer}"
    return Exchange(question=verdict.question, answer=answer)


def _kind(options: Options) -> str:
    asked = {
        "choice": options.get("options"),
        "motion": options.get("motion"),
        "number": options.get("number"),
    }
    kinds = [kind for kind, given in asked.items() if given]
    if len(kinds) > 1:
        raise InputError("Use only one of --option, --motion and --number.")
    return kinds[0] if kinds else "open"
