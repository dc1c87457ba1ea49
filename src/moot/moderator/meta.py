"""Whether the talk has turned from the question to the talk itself."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from moot.core.signals import MetaDebate
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript
from moot.moderator.engagement import moves_talk_on

_ROUNDING = 1e-9
_SHORTEST_ROUND = 3


def watch_meta(transcript: Transcript, thresholds: Thresholds) -> Iterator[MetaDebate]:
    earlier = transcript.last_signal.get("meta_debate")
    if earlier:
        window = _round_after(earlier.turn, transcript, thresholds)
    else:
        window = _window(transcript, thresholds)
    meta = [each for each in window if each.reading.meta and not moves_talk_on(each, transcript)]
    if not window or len(meta) / len(window) < thresholds.meta_share - _ROUNDING:
        return
    alarm: Literal[1, 2] = 2 if earlier else 1
    yield MetaDebate(
        turn=window[-1].turn,
        reason=f"{len(meta)} of the last {len(window)} statements were about the discussion, "
        "not the question",
        evidence=tuple(entry.turn for entry in meta),
        action="stop" if earlier or transcript.ending else "refocus",
        alarm=alarm,
        share=len(meta) / len(window),
    )


def _window(transcript: Transcript, thresholds: Thresholds) -> list[Entry]:
    """The statements to judge, or none while there are too few."""
    size = thresholds.meta_window
    if len(transcript.steps[-1]) > 1:
        rounds = islice(reversed(transcript.steps), thresholds.meta_window_rounds)
        size = min(size, sum(map(len, rounds)))
    elif transcript.ending:
        size = min(size, len(transcript))
    size = max(size, thresholds.meta_min_window)
    return transcript.recent(size) if len(transcript) >= size else []


def _round_after(alarm: int, transcript: Transcript, thresholds: Thresholds) -> list[Entry]:
    """The latest round, if it all came after the alarm. In turn-taking that is a turn a seat."""
    if len(transcript.steps[-1]) > 1:
        return transcript.steps[-1]
    size = min(max(transcript.seats, _SHORTEST_ROUND), thresholds.meta_window)
    return transcript.recent(size) if transcript.steps_since(alarm) >= size else []
