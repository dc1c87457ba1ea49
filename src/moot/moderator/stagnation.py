"""Whether the talk has stopped getting anywhere."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from moot.core.signals import Stagnation, StagnationReason
from moot.core.text import overlap
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript
from moot.moderator.engagement import moves_talk_on


def watch_stagnation(transcript: Transcript, thresholds: Thresholds) -> Iterator[Stagnation]:
    if len(transcript) >= thresholds.stagnation_from:
        for reason, entries in _reasons(transcript, thresholds):
            turns = tuple(entry.turn for entry in entries)
            yield Stagnation(turn=turns[-1], reason=reason, evidence=turns, action="stop")
            return


def _reasons(
    transcript: Transcript, thresholds: Thresholds
) -> Iterator[tuple[StagnationReason, list[Entry]]]:
    """Each rule that holds, in order, with the statements that it rests on."""
    latest = transcript.recent(thresholds.stagnation_idle)
    idle = all(_adds_nothing(entry, transcript) for entry in latest)
    if idle and len({entry.speaker for entry in latest}) > 1:
        agreeing = all(entry.reading.agrees for entry in latest)
        yield "empty_agreement" if agreeing else "no_new_points", latest
    if len(transcript.steps[-1]) > 1:
        return  # A parallel round stagnates only as a whole, which the rule above has checked.

    alike = transcript.entries[-thresholds.stagnation_idle - 1 :]
    texts = [entry.statement.text for entry in alike]
    if idle and all(overlap(a, b) > thresholds.stagnation_overlap for a, b in pairwise(texts)):
        yield "similar_statements", alike

    if len(transcript) < thresholds.stagnation_late_from:
        return
    late = transcript.recent(thresholds.stagnation_late_window)
    length = fmean(len(entry.statement.text) for entry in late)
    if length < thresholds.stagnation_short_characters and _adds_nothing(late[-1], transcript):
        yield "winding_down", late
    if (
        list(transcript.sides.values()) == [transcript.seats]
        and transcript.seats > 1
        and all(entry.reading.points is not None for entry in late)
        and sum(len(entry.reading.new_points) for entry in late)
        <= thresholds.stagnation_one_sided_points
        and not moves_talk_on(late[-1], transcript)
    ):
        yield "one_sided", late


def _adds_nothing(entry: Entry, transcript: Transcript) -> bool:
    """A statement that the judge could not read is never taken to be empty."""
    return (
        entry.reading.points is not None
        and not entry.reading.new_points
        and not transcript.changed_position(entry)
        and not moves_talk_on(entry, transcript)
    )
