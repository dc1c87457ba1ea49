"""The moderator: a list of monitors, the most urgent first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from moot.core.signals import Action, Signal
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.moderator.consensus import watch_consensus
from moot.moderator.dissent import watch_dissent
from moot.moderator.meta import watch_meta
from moot.moderator.stagnation import watch_stagnation
from moot.moderator.stance import watch_stances

Monitor = Callable[[Transcript, Thresholds], Iterable[Signal]]
"""Reports on the transcript's latest step, and changes nothing."""

MONITORS: tuple[Monitor, ...] = (
    watch_dissent,
    watch_meta,
    watch_consensus,
    watch_stagnation,
    watch_stances,
)


@dataclass(frozen=True)
class Ruling:
    signals: tuple[Signal, ...]
    """Everything that this step raised, whether or not it prevailed."""
    cause: Signal | None
    """The signal that prevailed. It may be a dissent that is open from an earlier step."""

    @property
    def action(self) -> Action | None:
        return self.cause.action if self.cause else None

    @property
    def stop(self) -> bool:
        return self.action == "stop"

    @property
    def refocus(self) -> bool:
        """Everyone is to be sent back to the question, whichever signal prevailed."""
        return any(signal.action == "refocus" for signal in self.signals)


def moderate(
    transcript: Transcript,
    thresholds: Thresholds,
    monitors: Sequence[Monitor] = MONITORS,
    *,
    last: bool = False,
) -> Ruling:
    """Rule on the step just appended, and record its signals in the transcript.

    An open dissent outranks every other signal, unless this step is the `last` one allowed.
    """
    transcript.ending = last
    raised: list[Signal] = []
    for monitor in monitors if transcript.steps else ():
        for signal in list(monitor(transcript, thresholds)):
            transcript.record(signal)
            raised.append(signal)
    waiting = [] if last else transcript.open_dissents
    asking = [signal for signal in raised if signal.action not in (None, "hear_dissent")]
    return Ruling(tuple(raised), next(iter([*waiting, *asking]), None))
