"""A metric as per-clip statistics and a function of their sum, so that resampling is exact."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Measure(NamedTuple):
    statistics: np.ndarray  # (clips, k)
    aggregate: Callable[[np.ndarray], np.ndarray]  # from (..., k) sums to (...) scores

    @property
    def value(self) -> float:
        """The corpus score. NaN where it is undefined, as is the precision of no words."""
        return float(self.aggregate(self.statistics.sum(0)))

    @property
    def by_clip(self) -> np.ndarray:
        return self.aggregate(self.statistics)


def ratio(top: np.ndarray, bottom: np.ndarray, empty: float = np.nan) -> np.ndarray:
    result: np.ndarray = np.divide(top, bottom, out=np.full(np.shape(top), empty), where=bottom > 0)
    return result


def percentage(sums: np.ndarray) -> np.ndarray:
    return 100 * ratio(sums[..., 0], sums[..., 1])


def mean_measure(scores: np.ndarray) -> Measure:
    """The mean of per-clip scores, times 100."""
    return Measure(np.stack([scores, np.ones(len(scores))], -1), percentage)
