"""95% intervals that hold on small samples."""

from collections.abc import Sequence
from math import inf, sqrt
from statistics import fmean, stdev

from moot.core.base import Record

_Z = 1.959964


class Interval(Record):
    value: float
    low: float | None = None
    high: float | None = None
    """The bounds are None where the observations can't give any."""


def proportion(hits: float, trials: int) -> Interval:
    """Wilson's score interval."""
    share, pull = hits / trials, _Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return _rounded(share, max(0, centre - margin), min(1, centre + margin))


def paired_proportions(pairs: Sequence[tuple[bool, bool]]) -> Interval:
    """The second's rate less the first's."""
    return paired_scores([second - first for first, second in pairs])


def paired_scores(changes: Sequence[float]) -> Interval:
    """The mean of changes between -1 and 1, with Agresti and Min's interval.

    Half an observation is added to each cell, so that pairs which all agree still leave doubt.
    """
    net, count = sum(changes), len(changes) + 2
    centre = net / count
    margin = _Z * sqrt(sum(change**2 for change in changes) + 1 - net**2 / count) / count
    return _rounded(net / len(changes), max(-1, centre - margin), min(1, centre + margin))


def mean(values: Sequence[float], floor: float = -inf, ceiling: float = inf) -> Interval:
    """Student's interval. Values that are all alike give none, rather than one of no width."""
    centre, degrees = fmean(values), len(values) - 1
    if len(set(values)) == 1:
        return Interval(value=centre)
    from scipy.special import stdtrit  # Slow to import, and only a study needs it.

    margin = float(stdtrit(degrees, 0.975)) * stdev(values) / sqrt(len(values))
    return _rounded(centre, max(floor, centre - margin), min(ceiling, centre + margin))


def _rounded(value: float, low: float, high: float) -> Interval:
    return Interval(value=round(value, 4), low=round(low, 4), high=round(high, 4))
