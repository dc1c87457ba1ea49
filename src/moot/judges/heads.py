"""The local judge's fitted weights. `benchmarks/judges/fit.py` writes them."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from moot.core.base import Record
from moot.judges.embeddings import Vectors

WEIGHTS_FILE = Path(__file__).with_name("heads.json")


class Head(Record):
    """A logistic regression, shifted so that it says yes above 0."""

    weights: tuple[float, ...]
    bias: float

    @cached_property
    def _vector(self) -> Vectors:
        return np.array(self.weights, np.float32)

    def score(self, features: Vectors | Sequence[float]) -> float:
        return float(self._vector @ np.asarray(features, np.float32)) + self.bias


class Heads(Record):
    restates: Head
    crowding: float
    """Taken off that score for each e-fold of earlier points, which are all chances to err."""
    answers_above: tuple[float, ...]
    """The likeness that answers a claim, in a reply of 1, 2, 3… sentences."""
    agrees: Head
    empty: Head
    meta: Head


@cache
def shipped_heads() -> Heads:
    return Heads.model_validate_json(WEIGHTS_FILE.read_bytes())
