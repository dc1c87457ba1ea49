"""Which settings a journal can answer for, and which of their values are worth a look."""

from collections.abc import Iterable

from moot.core.errors import InputError, unknown
from moot.core.events import RunStarted
from moot.core.question import Kind
from moot.core.settings import MAX_ROUNDS, Settings
from moot.core.thresholds import Thresholds
from moot.protocols import delphi
from moot.protocols.debate.rounds import most_rounds
from moot.protocols.roundtable.table import length_of

Changes = dict[str, object]

_PLAIN = ("majority", "lost_share", "tolerance", "number_spread", "quartiles_from")
COUNTING = (*_PLAIN, "min_confidence", "max_error")
_IN_JUDGE = [name for name in Thresholds.model_fields if name.startswith("judge_")]
_IN_JUDGE += ["meta_phrases"]
_IN_PROMPTS = ("responsiveness_claims", "responsiveness_floor")
_MONITORS = [name for name in Thresholds.model_fields if name not in (*_IN_JUDGE, *_IN_PROMPTS)]
_LENGTH = ("min_statements", "max_statements", "statements_floor", "statements_cap", "rounds")
_STOPPING = {
    "debate": (*_MONITORS, "rounds", "debate_rounds"),
    "roundtable": (*_MONITORS, *_LENGTH),
    "jury": (*_MONITORS, *_LENGTH),
    "delphi": ("rounds", "delphi_rounds"),
}


def check_names(names: Iterable[str], start: RunStarted) -> None:
    protocol, counting = start.settings.protocol, COUNTING if start.calibration else _PLAIN
    allowed = [*_STOPPING.get(protocol, ()), *(() if protocol == "jury" else counting)]
    for name in names:
        if name in allowed:
            continue
        if name not in Settings.model_fields:
            raise unknown("setting", name, allowed)
        if name in _IN_JUDGE:
            why = "The judge applies it as it reads, and the journal holds only the readings"
        elif name in (*COUNTING, *_MONITORS, *_LENGTH, "debate_rounds", "delphi_rounds"):
            why = f"The journal of this {protocol} run can't show what it would change"
        else:
            why = "It is no rule for stopping or counting, and what else would be said is unknown"
        raise InputError(
            f"{name} can't be replayed. {why}. Try it in a new run, with: --set {name}=VALUE"
        )


def sweep(start: RunStarted, kind: Kind, lasted: int) -> list[Changes]:
    """A step to either side of the run's own values. `lasted` is in rounds or statements."""
    settings, seats = start.settings, len(start.panel.members)
    protocol = settings.protocol
    values: dict[str, Iterable[float]] = {}
    if protocol in ("roundtable", "jury"):
        length = length_of(settings, seats, all_speak=protocol == "jury")
        least = seats if protocol == "jury" else 0
        floors = {least, min(2 * length.fewest, length.most)} - {length.fewest}
        values["min_statements"] = sorted(floors)
        values["max_statements"] = [half] if (half := lasted // 2) >= length.fewest else []
    elif protocol in ("debate", "delphi"):
        most = most_rounds(settings) if protocol == "debate" else delphi.rounds(settings)[-1]
        rounds = {1, lasted - 1, most + 1} - {most}
        values["rounds"] = sorted(each for each in rounds if 1 <= each <= MAX_ROUNDS)
    if protocol in ("debate", "roundtable", "jury"):
        values |= {
            "stagnation_idle": _around(settings.stagnation_idle, 1, 2, 1000),
            "meta_share": _around(settings.meta_share, 0.2),
        }
        if protocol != "debate":
            values["stagnation_one_sided_points"] = [settings.stagnation_one_sided_points + 2]
        if kind != "open":
            values |= {
                "consensus_confidence": _around(settings.consensus_confidence, 0.2),
                "consensus_evidence": _around(settings.consensus_evidence, 0.2),
                "dissent_answers": _around(settings.dissent_answers, 1, 1, 1000),
            }
    if start.calibration and settings.max_error:
        # A tighter bound may be more than the calibration's rows can hold.
        values["max_error"] = [
            round(min(1.5 * settings.max_error, (1 + settings.max_error) / 2), 4)
        ]
    elif start.calibration:
        values["min_confidence"] = _around(settings.min_confidence, 0.2)
    elif kind == "number" and settings.tolerance is None:
        values["number_spread"] = [settings.number_spread / 2, settings.number_spread * 2]
    elif kind == "number" and settings.tolerance:
        values["tolerance"] = [settings.tolerance / 2, settings.tolerance * 2]
    elif kind != "number" and protocol != "jury" and (protocol, kind) != ("roundtable", "open"):
        values["majority"] = [each for each in (0.51, 0.75, 1.0) if each != settings.majority]
    return [{name: value} for name, tried in values.items() for value in tried]


def _around(value: float, step: float, least: float = 0, most: float = 1) -> list[float]:
    steps = (round(value - step, 6), round(value + step, 6))
    return [each for each in steps if least <= each <= most]
