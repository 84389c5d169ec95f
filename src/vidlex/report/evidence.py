"""A study's results put into rows, tables and sentences. Every verdict is computed here."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import cycle, groupby

import pandas as pd

from vidlex.core.tasks import CAPTIONS
from vidlex.metrics.bootstrap import MIN_VIDEOS, RESAMPLES, Estimate
from vidlex.models.registry import task_of
from vidlex.pipeline.results import BASELINE, HEADLINE, Key, Results
from vidlex.pipeline.study import TUNED
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import GREY, PALETTE, Row
from vidlex.report.labels import BASELINES, label
from vidlex.report.tables import counted, decimals


class Evidence:
    """Tables and sentences take any system. The lists of systems are by task."""

    def __init__(self, workspace: Workspace, task: str = CAPTIONS) -> None:
        self.results = Results.load(workspace.input("scores/results.json"))
        self.estimate = cache(self.results.estimate)
        self.task = task
        self.videos = len(set(self.results.test_videos))
        grid = workspace.params.grid(workspace.name)
        self.seeds = len(grid.seeds)
        self._compared: set[tuple[Key, str, Key]] = set()

        # Reward-tuned runs are kept apart: each maps to the likelihood run that it started from.
        self.tuned = {
            (method, name): (method, name.removesuffix(TUNED))
            for method, name in grid.models()
            if name.endswith(TUNED)
        }
        self.experiments = {
            key: workspace.params.experiment(workspace.name, *key)
            for key in grid.models()
            if key not in self.tuned
        }
        labels = {
            key: label(*key, experiment.model, workspace.settings.methods[key[0]].model)
            for key, experiment in self.experiments.items()
        }
        shared = Counter(labels.values())
        self.labels = {key: f"{s} [{key[1]}]" if shared[s] > 1 else s for key, s in labels.items()}
        self.labels |= {(BASELINE, name): text for name, text in BASELINES.items()}
        # By place in params.yaml, so that a variant has one colour in every study.
        declared = [(m, name) for m, names in workspace.params.variants.items() for name in names]
        self.colours: dict[Key, str] = {}
        for _, keys in groupby(declared, lambda key: task_of(key[0])):
            self.colours |= zip(keys, cycle(PALETTE))
        for key, start in self.tuned.items():
            self.labels[key], self.colours[key] = (
                f"{self.labels[start]} + SCST",
                self.colours[start],
            )

    def trained(self, task: str | None = None) -> list[Key]:
        """Without the reward-tuned ones."""
        return [key for key in self.experiments if task_of(key[0]) == (task or self.task)]

    def trivial(self, task: str | None = None) -> list[Key]:
        keys = [key for key in self.results.variants() if key[0] == BASELINE]
        return [key for key in keys if self.results.runs(key)[0].task == (task or self.task)]

    def chosen(self, task: str | None = None) -> Key:
        return self.results.chosen(self.trained(task))

    def present(self, method: str, *variants: str) -> list[Key]:
        return [(method, name) for name in variants if (method, name) in self.experiments]

    def difference(self, key: Key, metric: str, minus: Key) -> Estimate:
        self._compared.add((key, metric, minus))
        return self.estimate(key, metric, minus)

    def verdict(self, difference: Estimate) -> str:
        if math.isnan(difference.value):
            return "undefined"
        if self.videos < MIN_VIDEOS:
            return "inconclusive on so few videos"
        if difference.low <= 0 <= difference.high:
            return "inconclusive"
        return ("higher" if difference.value > 0 else "lower") + " at this seed" * (self.seeds == 1)

    def sentence(self, key: Key, metric: str, minus: Key) -> str:
        """Such as "CIDEr differs by +1.2 (uncorrected 95% interval +0.3 to +2.6): higher." """
        difference = self.difference(key, metric, minus)
        name, digits = metric.replace("t2v_", "Text-to-video "), decimals(metric)
        if math.isnan(difference.value):
            return f"{name} is undefined here."
        if self.results.mean(key, metric) == self.results.mean(minus, metric) == 0:
            return f"{name} is 0 for both."
        return (
            f"{name} differs by {difference.value:+.{digits}f} (uncorrected 95% interval "
            f"{_interval(difference, digits)}): {self.verdict(difference)}."
        )

    def rows(self, keys: Sequence[Key], metric: str, minus: Key | None = None) -> list[Row]:
        """Scores, or paired differences, for `interval_figure`."""
        rows = []
        for key in keys:
            seeds = [run.measures[metric].value for run in self.results.runs(key)]
            if minus:
                others = self.results.runs(minus)
                seeds = [a - b.measures[metric].value for a, b in zip(seeds, others, strict=True)]
            estimate = self.difference(key, metric, minus) if minus else self.estimate(key, metric)
            rows.append(Row(self.labels[key], self.colours.get(key, GREY), estimate, seeds))
        return rows

    def score_table(self, keys: Sequence[Key], metrics: Sequence[str]) -> pd.DataFrame:
        """Test scores, as means over seeds, after the validation score by which to choose."""
        mean, headline = (
            self.results.mean,
            self.results.headline(keys[0]) if keys else HEADLINE[self.task],
        )
        rows = [
            (self.labels[key], mean(key, headline, "val"), *(mean(key, m) for m in metrics))
            for key in keys
        ]
        columns = ["System", f"Validation {headline}", *map(_heading, metrics)]
        return pd.DataFrame(rows, columns=columns)

    def difference_table(
        self, keys: Sequence[Key], metrics: Sequence[str], minus: Key
    ) -> pd.DataFrame:
        rows = []
        for metric in metrics:
            for key in keys:
                found, digits = self.difference(key, metric, minus), decimals(metric)
                cells = ["n/a"] * 3
                if not math.isnan(found.value):
                    cells = [
                        f"{found.value:+.{digits}f}",
                        _interval(found, digits),
                        f"{found.p:.3f}",
                    ]
                rows.append(
                    (metric.replace("_", " "), self.labels[key], *cells, self.verdict(found))
                )
        columns = ["Metric", "System", "Difference", "95% interval", "p", "Verdict"]
        return pd.DataFrame(rows, columns=columns)

    def basis(self) -> str:
        return f"{self.videos:,} test videos, {counted(self.seeds, 'seed')}"

    def method_note(self) -> str:
        """How the intervals were made. Call it last, since it counts the comparisons."""
        note = (
            f"Intervals are percentiles of {RESAMPLES:,} paired bootstrap resamples of "
            f"{self.basis()}; each resample computes the corpus score again. This page makes "
            f"{counted(len(self._compared), 'comparison')}, uncorrected; where there is no real "
            "effect, about one in twenty excludes zero by chance. An interval across zero is "
            "inconclusive, not a tie. "
        )
        if self.videos < MIN_VIDEOS:
            note += f"With fewer than {MIN_VIDEOS} test videos, every verdict is inconclusive. "
        if self.seeds == 1:
            return note + "With one seed the intervals say nothing about retraining."
        return note + "So few seeds understate the variation between retrainings." * (
            self.seeds < 5
        )


def _heading(metric: str) -> str:
    if "_" in metric or metric == "rsum":
        return metric.replace("_", " ")
    return metric[0].upper() + metric[1:]


def _interval(estimate: Estimate, digits: int) -> str:
    return f"{estimate.low:+.{digits}f} to {estimate.high:+.{digits}f}"
