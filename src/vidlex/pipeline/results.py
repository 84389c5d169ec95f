"""Every system's output and per-clip statistics: what the reports are computed from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from vidlex.core.files import read_versioned, write_versioned
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.metrics.bootstrap import Estimate, bootstrap
from vidlex.metrics.coco import bleu_score, meteor_score
from vidlex.metrics.longtail import DISTINCT, distinct_words
from vidlex.metrics.measure import Measure, percentage
from vidlex.metrics.retrieval import mean_rank, recall_sum

FORMAT = 1
BASELINE = "baseline"
HEADLINE = {CAPTIONS: "CIDEr", RETRIEVAL: "rsum", PARAGRAPHS: "CIDEr"}  # by which to choose
_AGGREGATES = {"BLEU-4": bleu_score, "METEOR": meteor_score, "MnR": mean_rank, "rsum": recall_sum}

type Key = tuple[str, str]
"""A method and one of its variants."""


@dataclass
class System:
    """One run's output on one split."""

    method: str
    variant: str
    seed: int
    split: str
    captions: list[Any]  # a caption a clip, or sentences a video; none for retrieval
    measures: dict[str, Measure] = field(default_factory=dict)  # by clip; paragraphs by video
    task: str = CAPTIONS
    figures: dict[str, float] = field(default_factory=dict)  # that no sum over clips gives

    def value(self, metric: str) -> float:
        if metric == DISTINCT:
            return distinct_words(self.captions)
        return self.figures[metric] if metric in self.figures else self.measures[metric].value

    @property
    def metrics(self) -> list[str]:
        return [*self.measures, *self.figures, *[DISTINCT] * (self.task == CAPTIONS)]


@dataclass
class Results:
    systems: list[System]
    test_videos: list[str]  # the video of each test clip

    def variants(self) -> list[Key]:
        return list(dict.fromkeys((system.method, system.variant) for system in self.systems))

    def runs(self, key: Key, split: str = "test") -> list[System]:
        return [s for s in self.systems if (s.method, s.variant, s.split) == (*key, split)]

    def mean(self, key: Key, metric: str, split: str = "test") -> float:
        return float(np.mean([run.value(metric) for run in self.runs(key, split)]))

    def headline(self, key: Key) -> str:
        return HEADLINE[self.runs(key)[0].task]

    def chosen(self, keys: Iterable[Key]) -> Key:
        """The one with the best mean headline score on validation data."""
        return max(keys, key=lambda key: self.mean(key, self.headline(key), "val"))

    def estimate(self, key: Key, metric: str, minus: Key | None = None) -> Estimate:
        """A test score, or its paired difference from another variant's, with an interval."""
        by_clip = self.runs(key)[0].task != PARAGRAPHS
        videos = np.unique(self.test_videos, return_inverse=True)[1] if by_clip else None
        others = [run.measures[metric] for run in self.runs(minus)] if minus else []
        return bootstrap([run.measures[metric] for run in self.runs(key)], others, videos)

    def table(self) -> pd.DataFrame:
        """One row a measurement. An undefined one has no value, not 0."""
        rows = [
            (s.method, s.variant, s.seed, s.split, metric, round(s.value(metric), 4))
            for s in self.systems
            for metric in s.metrics
        ]
        return pd.DataFrame(rows, columns=["method", "variant", "seed", "split", "metric", "value"])

    def save(self, path: Path) -> None:
        systems = [
            vars(s) | {"measures": {name: m.statistics.tolist() for name, m in s.measures.items()}}
            for s in self.systems
        ]
        write_versioned(path, FORMAT, {"systems": systems, "test_videos": self.test_videos})

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = read_versioned(path, FORMAT)
        for system in fields["systems"]:
            system["measures"] = {
                name: Measure(
                    np.array(statistics), _AGGREGATES.get(name.split("_")[-1], percentage)
                )
                for name, statistics in system["measures"].items()
            }
        return cls([System(**system) for system in fields["systems"]], fields["test_videos"])
