"""Each task's runs and baselines as measured systems."""

import json
from collections.abc import Iterator
from math import inf
from typing import Any

import numpy as np

from vidlex.core.corpus import Clip, in_time_order
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.metrics import baselines
from vidlex.metrics.coco import coco_measures
from vidlex.metrics.longtail import LongTail
from vidlex.metrics.paragraphs import paragraph_measures
from vidlex.metrics.retrieval import Benchmark, median_ranks, outcome_measures
from vidlex.pipeline.results import BASELINE, System
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.text.paragraphs import references
from vidlex.video.frozen_text import FrozenText

HELD_OUT = ("val", "test")


class Scoring:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.grid = workspace, workspace.params.grid(workspace.name)
        corpus = workspace.corpus()
        self.train = corpus.clips("train")
        self.clips = {split: corpus.clips(split) for split in HELD_OUT}

    def files(self, name: str, task: str | None = None) -> Iterator[tuple[str, str, int, Any]]:
        """Method, variant, seed and the content of one JSON file, for each of a task's runs."""
        for method, variant in self.grid.models(task):
            for seed in self.grid.seeds:
                folder = self.workspace.input(run_name(method, variant, seed))
                yield method, variant, seed, json.loads((folder / f"{name}.json").read_bytes())

    def _first_streams(self, task: str) -> list[str]:
        """Those of the task's first variant, from its run, since that needs no torch."""
        return list(next(self.files("run", task))[3]["recipes"])

    def captions(self) -> list[System]:
        if not self.grid.models(CAPTIONS):
            return []
        stores = self.workspace.stores(self._first_streams(CAPTIONS))
        held_out = [clip for clips in self.clips.values() for clip in clips]
        nearest = iter(baselines.nearest_captions(self.train, held_out, stores))
        constant, systems = baselines.commonest_caption(self.train), []
        for split, clips in self.clips.items():
            runs = []
            for method, variant, seed, items in self.files(split, CAPTIONS):
                by_id = {item["image_id"]: item["caption"] for item in items}
                runs.append(System(method, variant, seed, split, [by_id[c.id] for c in clips]))
            systems += runs
            systems.append(System(BASELINE, "commonest", 0, split, [constant] * len(clips)))
            systems.append(System(BASELINE, "nearest", 0, split, [next(nearest) for _ in clips]))
            for run in runs[: len(self.grid.seeds)]:
                blind = baselines.with_shuffled_video(run.captions, run.seed)
                systems.append(System(BASELINE, "shuffled", run.seed, split, blind))
            self._measure([system for system in systems if system.split == split], clips)
        return systems

    def _measure(self, systems: list[System], clips: list[Clip]) -> None:
        truths, classes = [c.captions for c in clips], self.workspace.vocabulary().classes["ratio"]
        long_tail = LongTail(truths, classes, (t for clip in self.train for t in clip.captions))
        measured = coco_measures([system.captions for system in systems], truths)
        for system, coco in zip(systems, measured, strict=True):
            system.measures = coco | long_tail(system.captions)

    def paragraphs(self) -> list[System]:
        if not self.grid.models(PARAGRAPHS):
            return []
        constant = baselines.constant_paragraph(in_time_order(self.train), np.random.default_rng(0))
        systems = []
        for split, clips in self.clips.items():
            videos, outputs = in_time_order(clips), []
            for method, variant, seed, found in self.files(split, PARAGRAPHS):
                events = (found["results"][video[0].video.id] for video in videos)
                outputs.append(
                    (method, variant, seed, [[e["sentence"] for e in p] for p in events])
                )
            for _, _, seed, paragraphs in outputs[: len(self.grid.seeds)]:
                blind = baselines.with_shuffled_events(paragraphs, seed)
                outputs.append((BASELINE, "shuffled_paragraph", seed, blind))
            fixed = [baselines.fitted(constant, len(video)) for video in videos]
            outputs.append((BASELINE, "constant_paragraph", 0, fixed))

            truths = [references(video[0].video) for video in videos]
            measured = paragraph_measures([output[3] for output in outputs], truths)
            for (method, variant, seed, texts), measures in zip(outputs, measured, strict=True):
                systems.append(System(method, variant, seed, split, texts, measures, PARAGRAPHS))
        return systems

    def retrieval(self) -> list[System]:
        if not self.grid.models(RETRIEVAL):
            return []
        systems = []
        for split, clips in self.clips.items():
            runs = *self.files(split, RETRIEVAL), *self._untrained(split, clips)
            for method, variant, seed, found in runs:
                measures, medians = outcome_measures(found, clips), median_ranks(found)
                systems.append(
                    System(method, variant, seed, split, [], measures, RETRIEVAL, medians)
                )
        return systems

    def _untrained(self, split: str, clips: list[Clip]) -> Iterator[tuple[str, str, int, Any]]:
        """Random scores and, where there is one, the image-text model as it is."""
        benchmark = Benchmark.of(clips)
        shape = len(benchmark.queries), len(benchmark.gallery)
        ranks = benchmark.ranks(np.random.default_rng(0).random(shape, np.float32))
        yield BASELINE, "chance", 0, {"ranks": {"random": ranks}, "choices": []}

        stores = self.workspace.stores(self._first_streams(RETRIEVAL)[:1])
        if embed := FrozenText(next(iter(stores.values())).recipe, self.workspace.cache):
            from vidlex.core.device import best_device
            from vidlex.models.hgr.preparation import Graphs
            from vidlex.nn.matching import UNTRAINED_FOCUS
            from vidlex.training.retrieval import outcome, read_frames, untrained_scorer

            choices = Graphs.load(self.workspace.input("graphs")).choices if split == "test" else []
            features = read_frames(stores, clips, best_device())
            for name, focus in {"untrained": inf, "untrained_focused": UNTRAINED_FOCUS}.items():
                found = outcome(untrained_scorer(features, embed, focus), clips, choices)
                yield BASELINE, name, 0, found
