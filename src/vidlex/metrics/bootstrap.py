"""The paired bootstrap over videos and seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidlex.metrics.measure import Measure

RESAMPLES = 2000
MIN_VIDEOS = 20  # with fewer, a bootstrap interval is too narrow to judge by
_CHUNK = 100  # resamples whose weights are in memory at once


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% percentile interval
    high: float
    p: float  # two-sided, against a value of 0


def bootstrap(
    runs: Sequence[Measure],
    minus: Sequence[Measure] = (),
    videos: np.ndarray | None = None,
    seed: int = 0,
) -> Estimate:
    """The mean score of `runs`, one for each seed, less that of the runs in `minus`.

    Each resample draws videos and seeds with replacement, and computes the corpus score again from
    the drawn videos' statistics. Both sides get the same videos and, if they have equally many
    runs, the same seeds. `videos` numbers each clip's video, so that its clips are drawn together.
    """
    videos = np.arange(len(runs[0].statistics)) if videos is None else videos
    rng = np.random.default_rng(seed)
    measures = [*runs, *minus]
    statistics = np.zeros((count := videos.max() + 1, len(measures), runs[0].statistics.shape[1]))
    np.add.at(statistics, videos, np.stack([measure.statistics for measure in measures], 1))

    parts = []
    for _ in range(RESAMPLES // _CHUNK):
        drawn = rng.integers(count, size=(_CHUNK, count)) + count * np.arange(_CHUNK)[:, None]
        weights = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        parts.append(runs[0].aggregate(np.tensordot(weights, statistics, 1)))
    scores = np.concatenate(parts)  # (resamples, runs)

    seeds = rng.integers(len(runs), size=(RESAMPLES, len(runs)))
    value = float(np.mean([run.value for run in runs]))
    resampled = np.take_along_axis(scores, seeds, 1).mean(1)
    if minus:
        if len(minus) != len(runs):
            seeds = rng.integers(len(minus), size=(RESAMPLES, len(minus)))
        value -= float(np.mean([run.value for run in minus]))
        resampled -= np.take_along_axis(scores, len(runs) + seeds, 1).mean(1)

    resampled = resampled[np.isfinite(resampled)].round(9)  # equal systems differ by exactly 0
    if np.isnan(value) or not len(resampled):
        return Estimate(np.nan, np.nan, np.nan, np.nan)
    beyond = min((resampled <= 0).sum(), (resampled >= 0).sum())
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(value, low, high, min(1.0, float(2 * (beyond + 1) / (len(resampled) + 1))))
