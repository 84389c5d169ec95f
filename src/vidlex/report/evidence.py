"""A study's results put into rows, tables and sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle

import pandas as pd

from vidlex.core.tasks import CAPTIONS
from vidlex.metrics.bootstrap import MIN_VIDEOS, RESAMPLES, Estimate
from vidlex.metrics.catalogue import BASELINE, BASELINES_OF
from vidlex.metrics.verdict import HOLDS, REVERSED, verdict
from vidlex.models.registry import about
from vidlex.pipeline.arms import Arm
from vidlex.pipeline.claims import judge, obstacle
from vidlex.pipeline.records import Record
from vidlex.pipeline.results import Results
from vidlex.pipeline.run import Run
from vidlex.pipeline.state import State
from vidlex.pipeline.steps import train_step
from vidlex.pipeline.study import Study
from vidlex.pipeline.workspace import Workspace, run_folder
from vidlex.plots.figures import GREY, PALETTE, Row
from vidlex.report.tables import counted, decimals


class Evidence:
    """An arm or baseline is named as in the study's file: rsfd/both, baseline/nearest."""

    def __init__(self, workspace: Workspace, study: Study) -> None:
        self.workspace, self.study = workspace, study
        self.results = Results.load(workspace.kept / "scores")
        self.estimate = cache(self.results.estimate)
        self.judgements = cache(lambda: judge(study.claims, self.results))
        self.videos, self.seeds = self.results.videos, len(study.seeds)
        self.arms = {arm.name: arm for arm in study.to_run()}
        self._compared: set[tuple[str, str, str]] = set()

        # Reward-tuned arms are kept apart: each maps to the arm that it started from.
        self.tuned = {n: a.origin.name for n, a in self.arms.items() if a.tuned and a.origin}
        labels = {name: self._label(arm) for name, arm in self.arms.items()}
        shared = Counter(labels.values())
        self.labels = {
            name: f"{label} [{self.arms[name].variant}]" if shared[label] > 1 else label
            for name, label in labels.items()
        }
        self.colours: dict[str, str] = {}
        for task, baselines in BASELINES_OF.items():
            self.labels |= {f"{BASELINE}/{name}": label for name, label in baselines.items()}
            untuned = [n for n, arm in study.defined.items() if arm.task == task and not arm.tuned]
            self.colours |= zip(untuned, cycle(PALETTE))
        for name, arm in study.defined.items():
            if arm.tuned and arm.origin:
                self.colours[name] = self.colours[arm.origin.name]

    def _label(self, arm: Arm) -> str:
        if not (label := about(arm.method).label):
            return f"{arm.method} {arm.variant}"
        usual = replace(arm.model, **self.study.methods[arm.method].model)
        return label(arm.model, usual) + (" + SCST" if arm.tuned else "")

    def record(self, arm: str, seed: int | None = None) -> Record:
        """By default, of the first seed."""
        return Record.of_run(self.workspace, arm, self.study.seeds[0] if seed is None else seed)

    def run(self, arm: str) -> Run | None:
        """The first seed's trained run, or None where only its record is here."""
        seed = self.study.seeds[0]
        if not State(self.workspace).has_products(train_step(arm, seed)):
            return None
        return Run.load(self.workspace.input(run_folder(arm, seed)))

    def trained(self, task: str = CAPTIONS) -> list[str]:
        """The task's arms, without the reward-tuned ones."""
        return [name for name, arm in self.arms.items() if arm.task == task and not arm.tuned]

    def of_method(self, method: str) -> list[str]:
        """The method's arms, without the reward-tuned ones."""
        return [name for name, arm in self.arms.items() if arm.method == method and not arm.tuned]

    def trivial(self, task: str = CAPTIONS) -> list[str]:
        names = (f"{BASELINE}/{name}" for name in BASELINES_OF[task])
        return [name for name in names if self.results.runs(name)]

    def chosen(self, task: str = CAPTIONS) -> str:
        return self.results.chosen(self.trained(task))

    def present(self, *arms: str) -> list[str]:
        return [name for name in arms if name in self.arms]

    def not_run(self, method: str) -> str:
        """A sentence that names the method's variants which `arms` leaves out, if any."""
        variants = self.study.methods[method].variants
        absent = [name for name in variants if f"{method}/{name}" not in self.arms]
        return f"Not run in this study: {', '.join(absent)}." if absent else ""

    def difference(self, arm: str, metric: str, minus: str) -> Estimate:
        self._compared.add((arm, metric, minus))
        return self.estimate(arm, metric, minus)

    def direction(self, arm: str, metric: str, minus: str) -> str:
        """Whether `arm` scores higher or lower. Of a claim's two arms, its verdict says."""
        if why := obstacle(self.results, arm, minus):
            return f"not tested: {why}"
        difference = self.difference(arm, metric, minus)
        found = verdict(difference.value, difference.p)
        for judgement in self.judgements():
            claim = judgement.claim
            if ({claim.arm, claim.rival}, claim.metric) == ({arm, minus}, metric):
                found = judgement.verdict
        if found not in (HOLDS, REVERSED):
            return found
        word = "higher" if difference.value > 0 else "lower"
        return f"{word} at this seed" if self.seeds == 1 else word

    def sentence(self, arm: str, metric: str, minus: str) -> str:
        """Such as "CIDEr differs by +1.2 (uncorrected 95% interval +0.3 to +2.6): higher." """
        difference = self.difference(arm, metric, minus)
        name, digits = metric.replace("t2v_", "Text-to-video "), decimals(metric)
        if math.isnan(difference.value):
            return f"{name} is undefined here."
        if self.results.mean(arm, metric) == self.results.mean(minus, metric) == 0:
            return f"{name} is 0 for both."
        return (
            f"{name} differs by {difference.value:+.{digits}f} (uncorrected 95% interval "
            f"{_interval(difference, digits)}): {self.direction(arm, metric, minus)}."
        )

    def rows(self, arms: Sequence[str], metric: str, minus: str | None = None) -> list[Row]:
        """Scores, or paired differences, for `interval_figure`."""
        rows = []
        for arm in arms:
            seeds = [run.value(metric) for run in self.results.runs(arm)]
            if minus:
                others = self.results.runs(minus)
                seeds = [a - b.value(metric) for a, b in zip(seeds, others, strict=True)]
            estimate = self.difference(arm, metric, minus) if minus else self.estimate(arm, metric)
            rows.append(Row(self.labels[arm], self.colours.get(arm, GREY), estimate, seeds))
        return rows

    def score_table(self, arms: Sequence[str], metrics: Sequence[str]) -> pd.DataFrame:
        """Test scores, as means over seeds, after the validation score by which to choose."""
        mean, headline = self.results.mean, self.results.headline(arms[0])
        metrics = [m for m in metrics if any(m in self.results.runs(k)[0].metrics for k in arms)]
        rows = [
            (self.labels[arm], mean(arm, headline, "val"), *(mean(arm, m) for m in metrics))
            for arm in arms
        ]
        columns = ["System", f"Validation {headline}", *map(_heading, metrics)]
        return pd.DataFrame(rows, columns=columns)

    def difference_table(
        self, arms: Sequence[str], metrics: Sequence[str], minus: str
    ) -> pd.DataFrame:
        rows = []
        for metric in (m for m in metrics if m in self.results.runs(minus)[0].metrics):
            for arm in arms:
                found, digits = self.difference(arm, metric, minus), decimals(metric)
                cells = ["n/a"] * 3
                if not math.isnan(found.value):
                    cells = [
                        f"{found.value:+.{digits}f}",
                        _interval(found, digits),
                        "n/a" if math.isnan(found.p) else f"{found.p:.3f}",
                    ]
                rows.append(
                    (
                        metric.replace("_", " "),
                        self.labels[arm],
                        *cells,
                        self.direction(arm, metric, minus),
                    )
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
            f"{counted(len(self._compared), 'comparison')}. One that is a claim of the study has "
            "that claim's corrected verdict. The others are uncorrected: where there is no real "
            "effect, about one in twenty excludes zero by chance. An interval across zero is "
            "inconclusive, not a tie. "
        )
        if self.videos < MIN_VIDEOS:
            note += f"Fewer than {MIN_VIDEOS} test videos give no p-value, so all is inconclusive. "
        if self.seeds == 1:
            return note + "With one seed the intervals say nothing about retraining."
        if self.seeds < 5:
            return note + "So few seeds understate the variation between retrainings."
        return note


def _heading(metric: str) -> str:
    if "_" in metric or metric == "rsum":
        return metric.replace("_", " ")
    return metric[0].upper() + metric[1:]


def _interval(estimate: Estimate, digits: int) -> str:
    return f"{estimate.low:+.{digits}f} to {estimate.high:+.{digits}f}"
