"""Testing a retrieval system on a split: ranks, each level alone, and binary selection."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vidlex.data.corpus import Clip
from vidlex.device import best_device
from vidlex.errors import VidlexError
from vidlex.metrics.retrieval import Benchmark, median_ranks, outcome_measures
from vidlex.models.captioner import Reading
from vidlex.models.hgr import Model
from vidlex.models.hgr.frozen import focused_scores, frozen_frames
from vidlex.models.hgr.gallery import CLIPS_AT_ONCE, FUSED, Gallery
from vidlex.models.methods import RETRIEVAL
from vidlex.study.graphs import Choice, Graphs
from vidlex.study.run import Run
from vidlex.study.texts import FrozenText
from vidlex.study.workspace import Workspace
from vidlex.training.features import ClipFeatures
from vidlex.training.ranking import Ask, asker, frame_blocks, read_frames
from vidlex.video.store import FeatureStore
from vidlex.video.stream import MAX_FRAMES

type Scorer = Callable[[Sequence[str], Sequence[int], str], np.ndarray]
"""From plain captions, some of a split's clips and a level, to (captions, clips) scores."""


def trained_scorer(model: Model, features: ClipFeatures, ask: Ask) -> Scorer:
    def score(texts: Sequence[str], clips: Sequence[int], level: str) -> np.ndarray:
        return Gallery(model, frame_blocks(features, model.readings, clips)).scores(
            ask(texts), level
        )

    return score


def untrained_scorer(features: ClipFeatures, embed: FrozenText, focus: float) -> Scorer:
    def score(texts: Sequence[str], clips: Sequence[int], level: str) -> np.ndarray:
        sentences = torch.from_numpy(embed(texts)).to(features.tables[0].device).split(4096)
        blocks = frame_blocks(features, [Reading("set", MAX_FRAMES)], clips)
        frames = (frozen_frames(*block) for block in blocks)
        columns = [torch.cat([focused_scores(s, f, focus) for s in sentences]) for f in frames]
        return torch.cat(columns, 1).cpu().numpy()

    return score


def outcome(
    score: Scorer, clips: Sequence[Clip], choices: Sequence[Choice] = (), levels: Sequence[str] = ()
) -> dict[str, Any]:
    """All that the metrics and reports need, as JSON."""
    benchmark = Benchmark.of(clips)
    found: dict[str, Any] = {"ranks": {}, "choices": _choose(score, len(clips), choices)}
    for level in (FUSED, *levels):
        scores = score(benchmark.queries, benchmark.gallery, level)
        found["ranks"][level] = {k: v.tolist() for k, v in benchmark.ranks(scores).items()}
        found.setdefault("first", scores.argmax(1).tolist())
    return found


def _choose(score: Scorer, clips: int, choices: Sequence[Choice]) -> list[list[Any]]:
    """For each item: clip, kind, the credit earned, and that earned when shown another clip."""
    rows = []
    order = np.random.default_rng(0).permutation(clips)
    for group in np.array_split(order, -(-clips // CLIPS_AT_ONCE)):
        columns = {clip: column for column, clip in enumerate(group.tolist())}
        if items := [choice for choice in choices if choice.clip in columns]:
            texts = [text for item in items for text in (item.true, item.altered)]
            pairs = score(texts, list(columns), FUSED).reshape(len(items), 2, -1)
            credits = (np.sign(pairs[:, 0] - pairs[:, 1]) + 1) / 2  # a tie earns a half
            for item, credit in zip(items, credits.tolist(), strict=True):
                own = columns[item.clip]
                rows.append([item.clip, item.kind, credit[own], credit[own - 1]])
    return rows


def evaluate(model: str | Path, study: str) -> dict[str, float]:
    """A retrieval run's scores on a study's test clips, such as those of another data set."""
    workspace, device = Workspace(study), best_device()
    run: Run[Model] = Run.load(Path(model), device, RETRIEVAL)
    if not workspace.settings.roles:
        raise VidlexError(
            f"Set studies.{study}.roles to spacy, and run `dvc repro graphs@{study}`."
        )
    stores: dict[str, FeatureStore] = {}
    for (name, recipe), width in zip(run.recipes.items(), run.model.widths, strict=True):
        stores |= workspace.stores([name] if name in workspace.settings.features else [])
        if name not in stores or (_origin(stores[name].recipe), stores[name].width) != (
            _origin(recipe),
            width,
        ):
            raise VidlexError(
                f"{model} needs a stream called {name}, {width} wide, from {_origin(recipe)}. "
                f"The {study} study has none."
            )
    clips, graphs = workspace.corpus().clips("test"), Graphs.load(workspace.input("graphs"))
    embed = FrozenText(next(iter(run.recipes.values())), workspace.cache)
    ask = asker(run.model, graphs.by_text, embed)
    found = outcome(
        trained_scorer(run.model, read_frames(stores, clips, device), ask), clips, graphs.choices
    )
    scores = {name: measure.value for name, measure in outcome_measures(found, clips).items()}
    return scores | median_ranks(found)


def _origin(recipe: Mapping[str, Any]) -> str:
    return " ".join(filter(None, [recipe["extractor"], recipe["model"]])) or recipe["imported"]
