"""The confidence that holds the error under a rate, by Learn-then-Test (Angelopoulos et al.).

Levels are tested one after another, each by an exact binomial test, until one fails. A fixed
sequence needs no correction for the number of tests.
"""

from collections.abc import Sequence
from math import ceil, exp, lgamma, log, log1p, sqrt

from moot.core.calibration import Level
from moot.core.errors import InputError

RISK = 0.05
# The sequence starts at the strictest level that has this share of the best level's foreseen power.
_START_POWER = 0.95
_MOST_ROWS = 100_000


def certified(levels: Sequence[Level], max_error: float) -> Level | None:
    """The most lenient level whose error is under `max_error`, with 95% confidence."""
    # The very strictest levels hold too few rows to pass. Where to start is chosen from the
    # confidences, and not from the errors that are about to be tested.
    power = [(max_error * each.decided - each.foreseen) / sqrt(each.decided) for each in levels]
    enough = min(best := max(power, default=0), _START_POWER * best)
    start = next((n for n, each in enumerate(power) if each >= enough), 0)
    passed = None
    for level in levels[start:]:
        if at_most(level.wrong, level.decided, max_error) > RISK:
            break
        passed = level
    return passed


def threshold_for(levels: Sequence[Level], rows: int, max_error: float) -> float:
    """The confidence that an answer needs, or an InputError that says why none will do."""
    if level := certified(levels, max_error):
        return level.confidence
    refusal = f"This calibration can't hold the error under {max_error:g} with 95% confidence"
    if needed := _rows_needed(levels, rows, max_error):
        cause = f": its {rows:,} rows are too few. Calibrate on about {needed:,} or more."
    elif any(at_most(each.wrong - 1, each.decided, max_error) < 1 - RISK for each in levels):
        cause = (
            f": its {rows:,} rows are too few to tell whether any would do. It takes at least "
            f"{_fewest(max_error):,} decided without an error, and in practice many times that."
        )
    else:
        cause = (
            f". On its {rows:,} rows even the panel's surest answers were wrong too often, so more "
            "rows won't help. Seat stronger models, or allow more error."
        )
    lowest = lowest_bound(levels)
    also = f" The lowest --max-error that it supports is {lowest:g}." if lowest else ""
    raise InputError(f"{refusal}{cause}{also}")


def lowest_bound(levels: Sequence[Level]) -> float | None:
    return next((n / 100 for n in range(1, 51) if certified(levels, n / 100)), None)


def at_most(wrong: int, trials: int, rate: float) -> float:
    """The chance of so few errors, or fewer, if they came at this rate."""
    # SciPy has this, but would add a second to every question that is asked.
    none = lgamma(trials + 1) + trials * log1p(-rate)
    odds = log(rate) - log1p(-rate)
    return sum(
        exp(none - lgamma(k + 1) - lgamma(trials - k + 1) + k * odds) for k in range(wrong + 1)
    )


def _fewest(max_error: float) -> int:
    return ceil(log(RISK) / log1p(-max_error))


def _rows_needed(levels: Sequence[Level], rows: int, max_error: float) -> int | None:
    """How many would pass, if further rows fared like these."""
    hopeful = [each for each in levels if each.wrong < max_error * each.decided]
    if not hopeful:
        return None
    best = max(hopeful, key=lambda e: (max_error * e.decided - e.wrong) / sqrt(e.decided))
    needed = rows
    while (needed := ceil(needed * 1.25)) <= max(_MOST_ROWS, 10 * rows):
        decided, wrong = best.decided * needed // rows, ceil(best.wrong * needed / rows)
        # With room to spare, or half of such samples would still fail.
        if at_most(wrong, decided, max_error) <= RISK / 5:
            return int(float(f"{needed:.2g}"))
    return None
