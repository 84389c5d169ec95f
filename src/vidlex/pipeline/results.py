"""Every system's statistics for each video: what verdicts and reports are computed from.

They hold no text, so a public study commits them beside its records.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from vidlex.core.files import read_versioned, write_versioned
from vidlex.core.tasks import PARAGRAPHS
from vidlex.metrics.bootstrap import MIN_VIDEOS, Estimate, bootstrap
from vidlex.metrics.catalogue import HEADLINE
from vidlex.metrics.coco import bleu_score, meteor_score
from vidlex.metrics.measure import Measure, percentage
from vidlex.metrics.retrieval import mean_rank, recall_sum

FORMAT = 1
_AGGREGATES = {f.__name__: f for f in (percentage, bleu_score, meteor_score, mean_rank, recall_sum)}


@dataclass
class System:
    """One run, or one baseline, on one split."""

    arm: str  # such as rsfd/both or baseline/nearest
    seed: int
    split: str
    task: str
    measures: dict[str, Measure]  # with a row for each clip or, for paragraphs, each video
    figures: dict[str, float] = field(default_factory=dict)  # that no sum over clips gives
    outputs: str = ""  # a digest of them, which tells when two arms are the same model
    idle: str = ""  # why the arm's mechanism did nothing in this run, if so

    def value(self, metric: str) -> float:
        """NaN for a metric that was not measured, as METEOR is not outside English."""
        if metric in self.measures:
            return self.measures[metric].value
        return self.figures.get(metric, np.nan)

    @property
    def metrics(self) -> list[str]:
        return [*self.measures, *self.figures]


@dataclass
class Results:
    systems: list[System]
    test_videos: list[str]  # the video of each test clip
    signatures: dict[str, str] = field(default_factory=dict)  # how each task was scored

    @property
    def videos(self) -> int:
        return len(set(self.test_videos))

    def arms(self) -> list[str]:
        return list(dict.fromkeys(system.arm for system in self.systems))

    def runs(self, arm: str, split: str = "test") -> list[System]:
        return [system for system in self.systems if (system.arm, system.split) == (arm, split)]

    def mean(self, arm: str, metric: str, split: str = "test") -> float:
        return float(np.mean([run.value(metric) for run in self.runs(arm, split)]))

    def headline(self, arm: str) -> str:
        return HEADLINE[self.runs(arm)[0].task]

    def chosen(self, arms: Iterable[str]) -> str:
        """The one with the best mean headline score on validation data."""
        return max(arms, key=lambda arm: self.mean(arm, self.headline(arm), "val"))

    def estimate(self, arm: str, metric: str, minus: str | None = None) -> Estimate:
        """A test score, or its paired difference from another arm's, with an interval.

        Too few videos give no p-value.
        """
        runs = self.runs(arm)
        if metric not in runs[0].measures:
            return Estimate(np.nan, np.nan, np.nan, np.nan)
        by_clip = runs[0].task != PARAGRAPHS
        videos = np.unique(self.test_videos, return_inverse=True)[1] if by_clip else None
        others = [run.measures[metric] for run in self.runs(minus)] if minus else []
        found = bootstrap([run.measures[metric] for run in runs], others, videos)
        return found if self.videos >= MIN_VIDEOS else found._replace(p=np.nan)

    def table(self) -> pd.DataFrame:
        """One row a measurement. An undefined one has no value, not 0."""
        rows = [
            (*s.arm.split("/"), s.seed, s.split, metric, round(s.value(metric), 4))
            for s in self.systems
            for metric in s.metrics
        ]
        return pd.DataFrame(rows, columns=["method", "variant", "seed", "split", "metric", "value"])

    def save(self, folder: Path) -> None:
        """A file for each run and split, so that a new run changes no other's."""
        index = []
        for system in self.systems:
            path = folder / f"{system.arm}-{system.seed}-{system.split}.npz"
            path.parent.mkdir(parents=True, exist_ok=True)
            arrays: Any = {name: measure.statistics for name, measure in system.measures.items()}
            np.savez_compressed(path, **arrays)
            aggregates = {name: m.aggregate.__name__ for name, m in system.measures.items()}
            index.append(vars(system) | {"measures": aggregates})
        write_versioned(folder / "index.json", FORMAT, vars(self) | {"systems": index})

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = read_versioned(folder / "index.json", FORMAT)
        for system in fields["systems"]:
            path = folder / "{arm}-{seed}-{split}.npz".format(**system)
            with np.load(path, allow_pickle=False) as arrays:
                system["measures"] = {
                    name: Measure(arrays[name], _AGGREGATES[aggregate])
                    for name, aggregate in system["measures"].items()
                }
        systems = [System(**system) for system in fields["systems"]]
        return cls(systems, fields["test_videos"], fields["signatures"])
