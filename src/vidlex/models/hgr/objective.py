"""HGR's objective: batches of captions and clips, their losses, and validation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import batched

import numpy as np
import torch
from torch import Tensor

from vidlex.core.corpus import Clip
from vidlex.core.device import put
from vidlex.metrics.retrieval import Benchmark
from vidlex.models.hgr.config import RankingConfig
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.model import Model, Queries
from vidlex.models.hgr.text import Caption
from vidlex.text.tokens import plain
from vidlex.training.features import ClipFeatures
from vidlex.training.retrieval import Scorer, frame_blocks

type Split = tuple[Sequence[Clip], ClipFeatures]
type EncodeQueries = Callable[[Sequence[str]], Queries]
"""From captions in their plain form to a model's input."""


def query_encoder(
    model: Model, graphs: Mapping[str, Graph], embed: Callable[[Sequence[str]], np.ndarray]
) -> EncodeQueries:
    """`embed` is the frozen text encoder. It is called only if the model starts from it."""

    def encode(texts: Sequence[str]) -> Queries:
        captions = [Caption.encode(graphs[text], model.vocabulary) for text in texts]
        return Queries(
            captions, torch.from_numpy(embed(texts)).to(model.device) if model.space else None
        )

    return encode


class Ranking:
    def __init__(
        self, model: Model, config: RankingConfig, train: Split, val: Split, encode: EncodeQueries
    ) -> None:
        self.model, self.config, self.features, self.val = model, config, train[1], val
        places: dict[str, int] = {}
        self.texts = [
            [places.setdefault(plain(t), len(places)) for t in c.captions] for c in train[0]
        ]
        self.queries = encode(list(places))
        self.pairs = np.unique(
            [self._pair(t, n) for n, texts in enumerate(self.texts) for t in texts]
        )
        self.benchmark = Benchmark.of(val[0])
        self.val_queries = encode(self.benchmark.queries)
        model.calibrate(self.features.tables[0], self.queries.sentences)

    def _pair[T: (int, np.ndarray)](self, text: T, clip: T) -> T:
        return text * len(self.texts) + clip

    def batches(self, epoch: int, rng: np.random.Generator) -> list[tuple[Sequence, bool]]:
        """Every caption once, a few of a clip together. Lengths are mixed, as in real use."""
        rows = [
            (clip, part)
            for clip, texts in enumerate(self.texts)
            for part in batched(rng.permutation(texts).tolist(), self.config.captions_per_row)
        ]
        size = max(2, round(self.config.batch_size * len(rows) / sum(map(len, self.texts))))
        shuffled = [rows[number] for number in rng.permutation(len(rows))]
        return [(batch, epoch >= self.config.easy_epochs) for batch in batched(shuffled, size)]

    def losses(self, batch: tuple[Sequence, bool], rng: np.random.Generator) -> dict[str, Tensor]:
        rows, hardest = batch
        clips = np.array([clip for clip, _ in rows])
        texts = np.array([text for _, part in rows for text in part])
        own = np.arange(len(rows)).repeat([len(part) for _, part in rows])
        # A caption is no negative for any clip that has it, in this batch or not.
        wanted = self._pair(texts[:, None], clips)
        right = (
            self.pairs[np.searchsorted(self.pairs, wanted).clip(max=len(self.pairs) - 1)] == wanted
        )
        frames, real = self.features(clips, self.model.readings)
        marks = [put(array, frames.device) for array in (own, right, texts)]
        captions, sentences = self.queries
        queries = Queries(
            [captions[n] for n in texts], None if sentences is None else sentences[marks[2]]
        )
        return self.model.losses(queries, frames, real, marks[0], marks[1], hardest)

    def validate(self) -> float:
        """rsum: recall at 1, 5 and 10 in both directions, added up."""
        blocks = frame_blocks(self.val[1], self.model.readings, self.benchmark.gallery)
        ranks = self.benchmark.ranks(Gallery(self.model, blocks).scores(self.val_queries))
        return self.benchmark.measures(ranks, len(self.val[0]))["rsum"].value


def trained_scorer(model: Model, features: ClipFeatures, encode: EncodeQueries) -> Scorer:
    def score(texts: Sequence[str], clips: Sequence[int], level: str) -> np.ndarray:
        return Gallery(model, frame_blocks(features, model.readings, clips)).scores(
            encode(texts), level
        )

    return score
