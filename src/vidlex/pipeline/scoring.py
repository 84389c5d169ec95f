"""Each task's runs, and the baselines beside them, as measured systems."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np

from vidlex.core.corpus import Clip, in_time_order
from vidlex.core.files import fingerprint
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.data.outputs import captions_of, paragraphs_of
from vidlex.metrics import baselines, coco, paragraphs
from vidlex.metrics.catalogue import BASELINE
from vidlex.metrics.longtail import DISTINCT, LongTail, distinct_words
from vidlex.metrics.measure import Measure
from vidlex.metrics.retrieval import Benchmark, median_ranks, outcome_measures
from vidlex.models.registry import find_method
from vidlex.pipeline.records import HELD_OUT, Record
from vidlex.pipeline.results import System
from vidlex.pipeline.stage import Stage
from vidlex.text.frequency import FrequencyConfig, tokens_by_video, word_classes
from vidlex.text.language import language_of
from vidlex.text.paragraphs import references
from vidlex.video.frozen_text import FrozenText


class Entrant(NamedTuple):
    """What one run or baseline made of one split."""

    arm: str
    seed: int
    outputs: Any
    idle: str = ""

    def measured(
        self, split: str, task: str, measures: dict[str, Measure], figures: dict[str, float]
    ) -> System:
        digest = fingerprint(self.outputs)
        return System(self.arm, self.seed, split, task, measures, figures, digest, self.idle)


class Scoring:
    """A baseline that needs a model or features takes those of the task's first arm."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.seeds = stage, stage.settings["seeds"]
        self.tasks: dict[str, str] = stage.settings["tasks"]  # of each arm
        self.records = {
            (arm, seed): Record.of_run(stage, arm, seed)
            for arm in self.tasks
            for seed in self.seeds
        }
        corpus = stage.corpus()
        self.train = corpus.clips("train")
        self.clips = {split: corpus.clips(split) for split in HELD_OUT}
        self.signatures: dict[str, str] = {}

    def _arms(self, task: str) -> list[str]:
        return [arm for arm in self.tasks if self.tasks[arm] == task]

    def _runs(self, task: str, split: str) -> Iterator[Entrant]:
        for (arm, seed), record in self.records.items():
            if self.tasks[arm] == task:
                yield Entrant(arm, seed, record.outputs[split], record.diagnostics.get("idle", ""))

    def _first_streams(self, task: str) -> list[str]:
        return list(self.records[self._arms(task)[0], self.seeds[0]].run["recipes"])

    def captions(self) -> list[System]:
        if not self._arms(CAPTIONS):
            return []
        stores = self.stage.stores(self._first_streams(CAPTIONS))
        held_out = [clip for clips in self.clips.values() for clip in clips]
        nearest = iter(baselines.nearest_captions(self.train, held_out, stores))
        constant = baselines.commonest_caption(self.train)
        thresholds = self.stage.setting("long_tail", FrequencyConfig)
        classes = word_classes(tokens_by_video(self.train), self.stage.vocabulary(), thresholds)
        seen = [text for clip in self.train for text in clip.captions]

        systems = []
        for split, clips in self.clips.items():
            runs = [
                run._replace(outputs=captions_of(run.outputs, clips))
                for run in self._runs(CAPTIONS, split)
            ]
            entrants = [
                *runs,
                Entrant(f"{BASELINE}/commonest", 0, [constant] * len(clips)),
                Entrant(f"{BASELINE}/nearest", 0, [next(nearest) for _ in clips]),
            ]
            for run in runs[: len(self.seeds)]:
                blind = baselines.with_shuffled_video(run.outputs, run.seed)
                entrants.append(Entrant(f"{BASELINE}/shuffled", run.seed, blind))

            truths = [clip.captions for clip in clips]
            long_tail = LongTail(truths, classes["ratio"], seen)
            measured = coco.coco_measures([entrant.outputs for entrant in entrants], truths)
            for entrant, measures in zip(entrants, measured, strict=True):
                measures |= long_tail(entrant.outputs)
                figures: dict[str, float] = {DISTINCT: distinct_words(entrant.outputs)}
                systems.append(entrant.measured(split, CAPTIONS, measures, figures))
        language = language_of(text for group in truths for text in group)
        self.signatures["Caption metrics"] = coco.signature(language)
        return systems

    def paragraphs(self) -> list[System]:
        if not self._arms(PARAGRAPHS):
            return []
        constant = baselines.constant_paragraph(in_time_order(self.train), np.random.default_rng(0))
        systems = []
        for split, clips in self.clips.items():
            videos = in_time_order(clips)
            entrants = [
                run._replace(outputs=paragraphs_of(run.outputs, videos))
                for run in self._runs(PARAGRAPHS, split)
            ]
            for run in entrants[: len(self.seeds)]:
                blind = baselines.with_shuffled_events(run.outputs, run.seed)
                entrants.append(Entrant(f"{BASELINE}/shuffled_paragraph", run.seed, blind))
            fixed = [baselines.fitted(constant, len(video)) for video in videos]
            entrants.append(Entrant(f"{BASELINE}/constant_paragraph", 0, fixed))

            truths = [references(video[0].video) for video in videos]
            measured = paragraphs.paragraph_measures([e.outputs for e in entrants], truths)
            for entrant, measures in zip(entrants, measured, strict=True):
                systems.append(entrant.measured(split, PARAGRAPHS, measures, {}))
        language = language_of(text for group in truths for text in group)
        self.signatures["Paragraph metrics"] = paragraphs.signature("letters", language)
        return systems

    def retrieval(self) -> list[System]:
        if not self._arms(RETRIEVAL):
            return []
        systems = []
        for split, clips in self.clips.items():
            for entrant in (*self._runs(RETRIEVAL, split), *self._untrained(split, clips)):
                measures = outcome_measures(entrant.outputs, clips)
                medians = median_ranks(entrant.outputs)
                systems.append(entrant.measured(split, RETRIEVAL, measures, medians))
        return systems

    def _untrained(self, split: str, clips: list[Clip]) -> Iterator[Entrant]:
        """Random scores and, where there is one, the image-text model as it is."""
        benchmark = Benchmark.of(clips)
        shape = len(benchmark.queries), len(benchmark.gallery)
        ranks = benchmark.ranks(np.random.default_rng(0).random(shape, np.float32))
        by_chance = {way: found.tolist() for way, found in ranks.items()}
        yield Entrant(f"{BASELINE}/chance", 0, {"ranks": {"random": by_chance}, "choices": []})

        stores = self.stage.stores(self._first_streams(RETRIEVAL)[:1])
        if embed := FrozenText(next(iter(stores.values())).recipe, self.stage.cache):
            from vidlex.core.device import best_device  # torch takes seconds to import
            from vidlex.nn.matching import UNTRAINED_FOCUS
            from vidlex.training.retrieval import outcome, read_frames, untrained_scorer

            method = find_method(self._arms(RETRIEVAL)[0].partition("/")[0])
            choices = method.choices(self.stage.input) if split == "test" else []
            features = read_frames(stores, clips, best_device())
            for name, focus in {"untrained": inf, "untrained_focused": UNTRAINED_FOCUS}.items():
                found = outcome(untrained_scorer(features, embed, focus), clips, choices)
                yield Entrant(f"{BASELINE}/{name}", 0, found)
