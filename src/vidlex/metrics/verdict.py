"""The one rule that says what a measured difference shows."""

import math

import numpy as np

ALPHA = 0.05
HOLDS, REVERSED, INCONCLUSIVE, NOT_TESTED = "holds", "reversed", "inconclusive", "not tested"


def verdict(gain: float, p: float) -> str:
    """Of the claim that `gain` is above 0. Correct `p` first, where several claims are made."""
    if math.isnan(gain):
        return NOT_TESTED
    if math.isnan(p) or p > ALPHA:
        return INCONCLUSIVE
    return HOLDS if gain > 0 else REVERSED


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values. NaN marks a claim that counts, but could not be tested."""
    order = np.argsort(p, kind="stable")  # NaN comes last
    adjusted = np.maximum.accumulate(p[order] * (len(p) - np.arange(len(p)))).clip(max=1)
    return adjusted[order.argsort()]
