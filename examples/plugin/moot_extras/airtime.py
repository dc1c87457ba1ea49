"""Airtime: says so, once, when one speaker has said more than all the others together."""

from collections import Counter
from collections.abc import Iterator

from moot.plugins import Signal, Thresholds, Transcript

WINDOW = 6


def watch_airtime(transcript: Transcript, thresholds: Thresholds) -> Iterator[Signal]:
    recent = transcript.recent(WINDOW)
    words: Counter[str] = Counter()
    for entry in recent:
        words[entry.speaker] += len(entry.statement.text.split())
    # Of two speakers, one nearly always says more than the other.
    if len(recent) < WINDOW or transcript.seats < 3 or "airtime" in transcript.last_signal:
        return
    ((speaker, said),) = words.most_common(1)
    if 2 * said > words.total():
        yield Signal(
            kind="airtime",
            turn=recent[-1].turn,
            reason=f"{speaker} said {said / words.total():.0%} of the latest words",
            evidence=tuple(entry.turn for entry in recent if entry.speaker == speaker),
        )
