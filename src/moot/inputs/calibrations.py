"""Reads a calibration, and matches its members to a panel's seats."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from moot.core.calibration import Calibration
from moot.core.errors import InputError
from moot.inputs.structured import parse_data, validated
from moot.inputs.text import decode, read_bytes
from moot.models.specs import LOCAL, parse_spec


def read_calibration(path: str | Path) -> Calibration:
    """It is JSON, whatever it is named."""
    content, data = read_bytes(path), None
    with suppress(InputError):
        data = parse_data(decode(content, str(path)), "calibration.json")
    # Not by its own name: it may be the user's questions, which that command would overwrite.
    again = "Make one with: moot calibrate QUESTIONS --out FILE"
    if not isinstance(data, dict) or data.get("format") != "moot-calibration":
        raise InputError(f"{path} is not a calibration, or is damaged. {again}")
    if data.get("version") != 1:
        raise InputError(f"{path} is from a newer version of Moot. Upgrade Moot. Or: {again}")
    return validated(Calibration, data, str(path))


def model_name(spec: str) -> str:
    """A model without its provider, address or maker, which don't change how it answers."""
    with suppress(InputError):  # A recorded name need not be a spec.
        parsed = parse_spec(spec)
        if parsed.provider == LOCAL and parsed.model in ("", "default"):
            return LOCAL
        spec = parsed.model
    return spec.strip().rsplit("/", 1)[-1]


def seated(calibration: Calibration, models: Sequence[str]) -> Calibration:
    """With its members in the order of these seats. Seats that share a model pair off in order."""
    left, members = list(calibration.members), []
    for name in (model_name(model).casefold() for model in models):
        if skill := next((s for s in left if model_name(s.model).casefold() == name), None):
            left.remove(skill)
            members.append(skill)
    if left or len(members) < len(models):
        raise InputError(
            "The calibration is for another panel. It was learned on "
            f"{', '.join(skill.model for skill in calibration.members)}, and this panel is "
            f"{', '.join(map(model_name, models))}. Seat those models, or calibrate this panel."
        )
    return calibration.model_copy(update={"members": tuple(members)})
