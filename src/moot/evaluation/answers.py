"""What a panel said to labelled questions, whether recorded in the file or asked for now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from moot.core.adaptive import Answers
from moot.core.labelled import Labelled, Shown
from moot.core.verdict import Usage
from moot.inputs.labelled import recorded_models


@dataclass(frozen=True)
class Deliberated:
    """What a protocol made of one question."""

    leaders: Sequence[str]
    """Its answer or, if it gave none, those with the most final votes."""
    decided: bool
    usage: Usage


@dataclass(frozen=True)
class Answered:
    row: Labelled
    blind: Answers
    usage: Mapping[str, Usage] | None = None
    """By member. None for recorded answers, each of which counts as one call."""
    protocols: Mapping[str, Deliberated] = field(default_factory=dict)


@dataclass(frozen=True)
class Gathered:
    models: Mapping[str, str]
    """Each member's model, in the order of the seats."""
    weights: Mapping[str, float]
    answered: Sequence[Answered]
    left_out: Sequence[Shown] = ()
    """The ids of rows that no method is scored on."""
    spent: Usage | None = None
    """None if the answers were recorded."""
    notices: Sequence[str] = ()


def replayed(rows: Sequence[Labelled]) -> Gathered:
    models = recorded_models(rows)
    answered = [
        Answered(row, {model: row.recorded_label(model) for model in models}) for row in rows
    ]
    unread = sum(
        label is None and (each.row.recorded or {}).get(model, "absent") is not None
        for each in answered
        for model, label in each.blind.items()
    )
    notice = (
        f"Recorded answers that are absent or unreadable, and count as abstentions: {unread:,}."
    )
    return Gathered(
        models={model: model for model in models},
        weights=dict.fromkeys(models, 1),
        answered=answered,
        notices=[notice] if unread else [],
    )
