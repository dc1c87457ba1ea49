"""Puts a run under a calibration, or says why it can't be."""

from collections.abc import Callable, Sequence

from moot.core.adaptive import calibrated_rule
from moot.core.calibration import Calibration, category_key
from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.panel import Panel
from moot.core.question import Question
from moot.core.settings import Settings
from moot.inputs.calibrations import read_calibration, seated
from moot.inputs.panel_files import Layer

CALIBRATED_PROTOCOLS = ("vote", "auto", "council", "delphi")
NEEDS_CALIBRATION = (
    "--max-error needs --calibration, since an error rate can only be learned from labelled "
    "questions. Make one with: moot calibrate QUESTIONS --out calibration.json"
)


def calibration_in(layers: Sequence[Layer]) -> Calibration | None:
    given = next((layer.calibration for layer in layers if layer.calibration), None)
    return read_calibration(given) if isinstance(given, str) else given


def check_calibration(
    calibration: Calibration | None, panel: Panel, settings: Settings
) -> Calibration | None:
    """The calibration as a run stores it. Refuses another panel, and a bound that can't be held."""
    if not calibration:
        if settings.max_error is not None:
            raise InputError(NEEDS_CALIBRATION)
        return None
    if reason := _unfit_protocol(settings.protocol):
        raise InputError(reason)
    calibration = seated(calibration, [member.model for member in panel.members])
    calibrated_rule(calibration, list(panel.weights), settings)
    return calibration.model_copy(update={"fitted_on": ""})


def under_calibration(
    start: RunStarted,
    calibration: Calibration | None,
    notify: Callable[[str], None],
    *,
    insist: bool,
) -> RunStarted:
    """A calibration that is only a default, and keeps no bound, yields where it doesn't apply."""
    settings = start.settings
    if calibration:
        reason = _unfit_protocol(settings.protocol) or unfit_question(calibration, start.question)
        if reason and (insist or settings.max_error is not None):
            raise InputError(reason)
        if reason:
            notify(f"The calibration was not used. {reason}")
            return start
        counts, options = calibration.option_counts, len(start.question.options)
        if options and options < (fewest := min(filter(None, counts))):
            notify(
                f"The calibration's questions had {fewest} options or more, and this one has "
                f"{options}. Members agree by chance more often on few, so its confidence, and "
                "any bound on the error, may not carry over."
            )
        category = category_key(settings.category)
        if category and settings.max_error is not None and category not in calibration.ease:
            known = ", ".join(calibration.ease) or "none"
            notify(f"The calibration doesn't know the category {category!r}. It knows: {known}.")
    stored = check_calibration(calibration, start.panel, settings)
    return start.model_copy(update={"calibration": stored})


def unfit_question(calibration: Calibration, question: Question) -> str | None:
    flags = {"choice" if count else "number" for count in calibration.option_counts}
    if question.kind in flags:
        return None
    how = " or ".join("--option" if kind == "choice" else "--number" for kind in sorted(flags))
    return (
        f"The calibration was learned on {' and '.join(sorted(flags))} questions, so it says "
        f"nothing of this {question.kind} question. Ask with {how}."
    )


def _unfit_protocol(protocol: str) -> str | None:
    if protocol in CALIBRATED_PROTOCOLS:
        return None
    return (
        f"A calibration is learned on blind votes, so it says nothing of the protocol {protocol}. "
        f"Use one of: {', '.join(CALIBRATED_PROTOCOLS)}."
    )
