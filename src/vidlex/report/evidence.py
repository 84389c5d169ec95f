"""A study's results put into rows, tables and sentences. Every verdict is computed here."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import cycle

import pandas as pd

from vidlex.metrics.bootstrap import RESAMPLES, Estimate
from vidlex.report.figures import GREY, PALETTE, Row
from vidlex.report.tables import decimals
from vidlex.study.params import TUNED, Experiment
from vidlex.study.results import BASELINE, Key, Results
from vidlex.study.workspace import Workspace

MIN_VIDEOS = 20  # with fewer, a bootstrap interval is too narrow to judge by
_BASELINES = {
    "commonest": "Commonest caption",
    "nearest": "Nearest neighbour",
    "shuffled": "Shuffled video",
}


def _label(experiment: Experiment) -> str:
    config = experiment.model
    if experiment.method == "rsfd":
        parts = ["FAD" + " (count rule)" * (config.rule == "count")] * config.fad
        parts += [f"DSS {config.window}"] * (config.window > 1)
        return f"RSFD {' + '.join(parts) or 'baseline'}"
    if experiment.method == "hmn":
        name = "HMN" if config.generator == "lstm" else "HMN Transformer"
        return name + f" without {config.without}" * bool(config.without)
    return f"{experiment.method} {experiment.variant}"


class Evidence:
    def __init__(self, workspace: Workspace) -> None:
        self.results = Results.load(workspace.input("scores/results.json"))
        self.estimate = cache(self.results.estimate)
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
        self.trivial = [(BASELINE, name) for name in _BASELINES]
        self.chosen = self.results.chosen(self.experiments)

        labels = {key: _label(experiment) for key, experiment in self.experiments.items()}
        shared = Counter(labels.values())
        self.labels = {key: f"{s} [{key[1]}]" if shared[s] > 1 else s for key, s in labels.items()}
        self.labels |= {key: _BASELINES[key[1]] for key in self.trivial}
        # By place in params.yaml, so that a variant has one colour in every study.
        declared = [(m, name) for m, names in workspace.params.variants.items() for name in names]
        self.colours = dict(zip(declared, cycle(PALETTE)))
        for key, start in self.tuned.items():
            self.labels[key], self.colours[key] = (
                f"{self.labels[start]} + SCST",
                self.colours[start],
            )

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
        """Such as "CIDEr differs by +1.2 (95% interval -0.3 to +2.6): inconclusive." """
        difference = self.difference(key, metric, minus)
        if math.isnan(difference.value):
            return f"{metric} is undefined here."
        if self.results.mean(key, metric) == self.results.mean(minus, metric) == 0:
            return f"{metric} is 0 for both."
        digits = decimals(metric)
        return (
            f"{metric} differs by {difference.value:+.{digits}f} (95% interval "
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
        """Test scores, as means over seeds, after the validation CIDEr by which to choose."""
        mean = self.results.mean
        rows = [
            (self.labels[key], mean(key, "CIDEr", "val"), *(mean(key, m) for m in metrics))
            for key in keys
        ]
        names = [metric[0].upper() + metric[1:] for metric in metrics]
        return pd.DataFrame(rows, columns=["System", "Validation CIDEr", *names])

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
                rows.append((metric, self.labels[key], *cells, self.verdict(found)))
        columns = ["Metric", "System", "Difference", "95% interval", "p", "Verdict"]
        return pd.DataFrame(rows, columns=columns)

    def basis(self) -> str:
        return f"{self.videos:,} test videos, {self.seeds} seed{'s' * (self.seeds > 1)}"

    def method_note(self) -> str:
        """How the intervals were made. Call it last, since it counts the comparisons."""
        note = (
            f"Intervals are percentiles of {RESAMPLES:,} paired bootstrap resamples of "
            f"{self.basis()}; each resample computes the corpus score again. This page makes "
            f"{len(self._compared)} comparisons, uncorrected; where there is no real effect, "
            "about one in twenty excludes zero by chance. An interval across zero is "
            "inconclusive, not a tie. "
        )
        if self.videos < MIN_VIDEOS:
            note += f"With fewer than {MIN_VIDEOS} test videos, every verdict is inconclusive. "
        if self.seeds == 1:
            return note + "With one seed the intervals say nothing about retraining."
        return note + "So few seeds understate the variation between retrainings." * (
            self.seeds < 5
        )


def _interval(estimate: Estimate, digits: int) -> str:
    return f"{estimate.low:+.{digits}f} to {estimate.high:+.{digits}f}"
