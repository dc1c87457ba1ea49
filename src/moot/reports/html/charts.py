"""The figures behind the charts. Places are percentages, so a chart fits any width."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from moot.core.events import Event, StagnationDetected, StatementRead
from moot.core.history import of_type
from moot.core.intervals import Interval
from moot.core.verdict import Verdict
from moot.moderator.audit import Audit


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @property
    def centred(self) -> "Axis":
        reach = max(-self.low, self.high)
        return Axis(-reach, reach)

    def at(self, value: float) -> float:
        span = self.high - self.low
        return round(100 * (value - self.low) / span, 2) if span else 50


@dataclass(frozen=True)
class Bar:
    turn: int
    speaker: str
    novelty: float | None
    repeats: bool


@dataclass(frozen=True)
class Novelty:
    bars: list[Bar]
    stalls: frozenset[int]
    stops: dict[int, str]
    """What to say at each turn after which the talk stopped, or could have."""


@dataclass(frozen=True)
class Estimates:
    axis: Axis
    first: list[tuple[str, float]]
    final: list[tuple[str, float]]


def axis_over(intervals: Iterable[Interval], values: Iterable[float] = ()) -> Axis:
    """It always holds zero, so that lengths can be compared."""
    bounds = [bound for each in intervals for bound in (each.low, each.value, each.high)]
    known = [0, *values, *(bound for bound in bounds if bound is not None)]
    return Axis(min(known), max(known))


def novelty_of(events: Sequence[Event], verdict: Verdict) -> Novelty | None:
    bars = [
        Bar(each.turn, each.member, each.reading.novelty, not each.reading.new_points)
        for each in of_type(StatementRead, events)
    ]
    talks = [*(verdict.roundtable.discussions if verdict.roundtable else ())]
    talks += [verdict.jury.discussion] if verdict.jury else []
    stops = {
        max(turns): f"Stopped: {talk.stop_reason.replace('_', '-')}"
        if len(talks) == 1
        else f"End of {n}"
        for n, talk in enumerate(talks, 1)
        if (turns := [turn for persona in talk.personas for turn in persona.turns])
    }
    stalls = frozenset(event.signal.turn for event in of_type(StagnationDetected, events))
    return Novelty(bars, stalls, stops) if bars else None


def audited_novelty(audit: Audit) -> Novelty | None:
    bars = [Bar(t.turn, t.speaker, t.novelty, not t.new_points) for t in audit.turns]
    stalls = frozenset(signal.turn for signal in audit.signals if signal.kind == "stagnation")
    stop = audit.could_have_stopped
    stops = {stop.turn: "Could have stopped"} if stop and stop.turn < len(bars) - 1 else {}
    return Novelty(bars, stalls, stops) if bars else None


def estimates_of(verdict: Verdict) -> Estimates | None:
    first: list[tuple[str, float]] = []
    final: list[tuple[str, float]] = []
    for journey in verdict.members if verdict.estimate else ():
        for view, found in ((journey.first, first), (journey.final, final)):
            with suppress(ValueError):
                found.append((view.member, float((view.position or "").replace(",", ""))))
    values = [value for _, value in (*first, *final)]
    return Estimates(Axis(min(values), max(values)), first, final) if values else None
