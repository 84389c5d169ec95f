"""Paragraph captioning: videos as events in time order, the objective, and validation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from torch import Tensor

from vidlex.core.corpus import Clip, in_time_order
from vidlex.metrics.cider import CiderD
from vidlex.models.vltint import Model
from vidlex.models.vltint.config import ParagraphConfig
from vidlex.models.vltint.encoder import Snippets
from vidlex.models.vltint.writing import write
from vidlex.text.paragraphs import references, tellings
from vidlex.text.tokens import tokenize
from vidlex.video.store import FeatureStore


class Story(NamedTuple):
    """A video's events, by start time."""

    clips: list[Clip]
    events: list[Snippets]


type Passage = tuple[Sequence[Snippets], Sequence[str]]
"""Consecutive events, with a sentence for each."""


def read_stories(
    model: Model, stores: Mapping[str, FeatureStore], clips: Sequence[Clip]
) -> list[Story]:
    def observe(clip: Clip) -> Snippets:
        return model.encoder.observe({name: store.clip(clip) for name, store in stores.items()})

    return [Story(group, list(map(observe, group))) for group in in_time_order(clips)]


class Storytelling:
    """Teacher forcing over whole videos. `embed` gives the targets of the contrastive loss."""

    def __init__(
        self,
        model: Model,
        config: ParagraphConfig,
        train: Sequence[Story],
        val: Sequence[Story],
        embed: Callable[[Sequence[str]], Tensor] | None = None,
    ) -> None:
        self.model, self.config, self.val, self.embed = model, config, val, embed
        # A video that is longer than the memory is cut into passages, and no event is lost.
        size = model.config.memory + 1
        self.passages: list[Passage] = [
            passage
            for clips, events in train
            for telling in tellings({n: clip.captions for n, clip in enumerate(clips)})
            for passage in zip(batched(events, size), batched(telling, size), strict=True)
        ]
        truths = [references(story.clips[0].video) for story in val]
        self.cider = CiderD([[tokenize(text) for text in group] for group in truths])

    def batches(self, epoch: int, rng: np.random.Generator) -> list[Sequence[Passage]]:
        sentences = sum(len(events) for events, _ in self.passages)
        size = max(1, round(self.config.batch_size * len(self.passages) / sentences))
        return list(batched([self.passages[n] for n in rng.permutation(len(self.passages))], size))

    def losses(self, batch: Sequence[Passage], rng: np.random.Generator) -> dict[str, Tensor]:
        sentences = [sentence for _, telling in batch for sentence in telling]
        vocabulary = self.model.vocabulary
        texts = [vocabulary.encode(vocabulary.tokenize(sentence)) for sentence in sentences]
        targets = self.embed(sentences) if self.embed else None
        return self.model.losses([events for events, _ in batch], texts, targets)

    def validate(self) -> float:
        """CIDEr of the paragraphs, times 100, on the project's own tokens."""
        paragraphs = write(self.model, [story.events for story in self.val], self.config.beam)
        return 100 * float(self.cider([tokenize(" ".join(p)) for p in paragraphs]).mean())
