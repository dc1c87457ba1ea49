"""The regressions behind a calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import expit, logsumexp

from moot.core.calibration import Curve

Floats = NDArray[np.float64]

# Each of these keeps a fit on few rows near something harmless, and is swamped by many.
_PULL_TOGETHER = 5.0
_PULL_TO_ONE = 0.1
_PULL_ON_CURVE = 0.05
_PULL_ON_EASE = 8.0
_USUAL_CURVE = (1.5, 2.0, 2.0)


@dataclass(frozen=True)
class Pattern:
    """Who agreed with whom on a question. An answer goes by the first member who gave it."""

    votes: tuple[int | None, ...]
    gold: int | None
    """None if nobody gave it."""
    unchosen: int
    """How many answers nobody gave."""


@dataclass(frozen=True)
class Sample:
    backing: float
    agreement: float
    right: bool
    weight: float


def fit_weights(patterns: Mapping[Pattern, int], members: int) -> list[float]:
    """A conditional logit: an answer's odds are e to the sum of its backers' weights.

    Fitted together, members who repeat each other's errors share one weight between them.
    """
    # The last two columns stand for the answers that nobody gave, and for abstentions.
    nobody, absent = members, members + 1
    counts = np.array(list(patterns.values()), dtype=float)
    votes = np.array([[absent if v is None else v for v in each.votes] for each in patterns])
    gold = np.array([nobody if each.gold is None else each.gold for each in patterns])
    rows = np.arange(len(counts))
    answers = np.zeros((len(counts), members + 2))
    answers[rows[:, None], votes] = 1
    answers[:, nobody] = [each.unchosen for each in patterns]
    answers[:, absent] = 0

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = np.zeros_like(answers)
        np.add.at(scores, (rows[:, None], votes), weights)
        scores[:, absent] = 0
        total = logsumexp(scores, axis=1, b=answers)
        chances = answers * np.exp(scores - total[:, None])
        slope = counts @ (chances[rows[:, None], votes] - (votes == gold[:, None]))
        pull = _PULL_TOGETHER * (weights - weights.mean()) + _PULL_TO_ONE * (weights - 1)
        penalty = pull @ (weights - 1) / 2
        return counts @ (total - scores[rows, gold]) + penalty, slope + pull

    found = minimize(loss, np.ones(members), jac=True, bounds=[(0.02, 20)] * members)
    return [round(float(weight), 3) for weight in found.x]


def fit_curve(samples: Sequence[Sample]) -> Curve:
    """A logistic regression, in which more support never lowers the confidence."""
    # Two imagined questions, so that a flawless record is not certainty, nor a split reassuring.
    samples = [*samples, Sample(1, 1, False, 0.5), Sample(1 / 3, 1 / 3, False, 0.5)]
    features = np.array([(1, each.backing - 1, each.agreement - 1) for each in samples])
    right = np.array([each.right for each in samples], dtype=float)
    weights = np.array([each.weight for each in samples])
    usual = np.array(_USUAL_CURVE)

    def loss(curve: Floats) -> tuple[float, Floats]:
        odds, off = features @ curve, curve - usual
        misfit = weights @ (np.logaddexp(0, odds) - right * odds)
        slope = features.T @ (weights * (expit(odds) - right))
        return misfit + _PULL_ON_CURVE * off @ off / 2, slope + _PULL_ON_CURVE * off

    found = minimize(loss, usual, jac=True, bounds=[(-20, 20), (0, 50), (0, 50)])
    unanimous, backing, agreement = (round(float(value), 4) for value in found.x)
    return Curve(unanimous=unanimous, backing=backing, agreement=agreement)


def fit_ease(curve: Curve, samples: Sequence[Sample]) -> float:
    """What one category adds to the curve's log-odds."""
    odds = np.array([curve.odds(each.backing, each.agreement) for each in samples])
    right = np.array([each.right for each in samples], dtype=float)
    weights = np.array([each.weight for each in samples])

    def slope(ease: float) -> float:
        return float(weights @ (expit(odds + ease) - right)) + _PULL_ON_EASE * ease

    return round(float(brentq(slope, -100, 100)), 3)
