"""Testing a retrieval system on a split: ranks, each level alone, and binary selection."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vidlex.core.corpus import Clip
from vidlex.metrics.retrieval import Benchmark, Choice
from vidlex.nn.matching import UNTRAINED_FOCUS, focused_scores, frozen_frames
from vidlex.training.features import ClipFeatures, Reading
from vidlex.video.align import side_by_side
from vidlex.video.store import FeatureStore
from vidlex.video.stream import MAX_FRAMES

FUSED = "fused"  # the score of all a model's levels together
CLIPS_AT_ONCE = 128

type Scorer = Callable[[Sequence[str], Sequence[int], str], np.ndarray]
"""From plain captions, some of a split's clips and a level, to (captions, clips) scores."""


def frozen_searcher(
    features: ClipFeatures,
    embed: Callable[[Sequence[str]], np.ndarray],
    focus: float = UNTRAINED_FOCUS,
    clips: Sequence[int] | None = None,
) -> Callable[[Sequence[str]], np.ndarray]:
    """An image-text model as it is: from sentences to their (sentences, clips) scores."""
    blocks = frame_blocks(features, [Reading("set", MAX_FRAMES)], clips)
    frames = [frozen_frames(*block) for block in blocks]

    def search(texts: Sequence[str]) -> np.ndarray:
        sentences = torch.from_numpy(embed(texts)).to(features.tables[0].device).split(4096)
        columns = [torch.cat([focused_scores(s, f, focus) for s in sentences]) for f in frames]
        return torch.cat(columns, 1).cpu().numpy()

    return search


def untrained_scorer(
    features: ClipFeatures, embed: Callable[[Sequence[str]], np.ndarray], focus: float
) -> Scorer:
    return lambda texts, clips, level: frozen_searcher(features, embed, focus, clips)(texts)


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


def read_frames(
    stores: Mapping[str, FeatureStore], clips: Sequence[Clip], device: torch.device
) -> ClipFeatures:
    """One stream, with a row for each frame of the first and the others' nearest rows beside it."""
    rows = [side_by_side([store.clip(clip) for store in stores.values()]) for clip in clips]
    return ClipFeatures.of([rows], device)


def frame_blocks(
    features: ClipFeatures, readings: Sequence[Reading], clips: Sequence[int] | None = None
) -> Iterator[list[Tensor]]:
    for block in batched(range(len(features)) if clips is None else clips, CLIPS_AT_ONCE):
        yield features(np.array(block), readings)
