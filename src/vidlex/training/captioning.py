"""Clip captioning: the likelihood objective, validation, and captioning a whole split."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from vidlex.core.corpus import Clip
from vidlex.decoding.beam import beam_search
from vidlex.metrics.cider import CiderD
from vidlex.text.tokens import tokenize
from vidlex.training.captioner import Captioner
from vidlex.training.config import TrainingConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.packing import Row, pack, plan_epoch

CLIPS_PER_SEARCH = 128

type Split = tuple[Sequence[Clip], ClipFeatures]


def generate(model: Captioner, features: ClipFeatures, beam: int) -> list[str]:
    """A caption for every clip, searched in float32."""
    model.eval()
    captions = []
    for first in range(0, len(features), CLIPS_PER_SEARCH):
        clips = np.arange(first, min(first + CLIPS_PER_SEARCH, len(features)))
        inputs = features(clips, model.readings)
        ids = beam_search(model, inputs, beam, model.vocabulary.max_words, model.once)
        found = [model.vocabulary.decode(row) for row in ids.tolist()]
        captions += model.reconsider(inputs, found)
    return captions


class Validation:
    """CIDEr of the model's captions, times 100, on the project's own tokens."""

    def __init__(self, model: Captioner, val: Split, beam: int) -> None:
        self.model, self.features, self.beam = model, val[1], beam
        self.cider = CiderD([[tokenize(text) for text in clip.captions] for clip in val[0]])

    def __call__(self) -> float:
        return 100 * float(self.by_clip(self.model).mean())

    def by_clip(self, model: Captioner) -> np.ndarray:
        return self.cider([tokenize(text) for text in generate(model, self.features, self.beam)])


class Likelihood:
    """Teacher forcing. `supervise` gives whatever else a method learns from a batch's captions."""

    def __init__(
        self,
        model: Captioner,
        config: TrainingConfig,
        train: Split,
        val: Split,
        supervise: Callable[[Sequence[str]], Any] | None = None,
    ) -> None:
        self.model, self.config, self.supervise = model, config, supervise
        self.clips, self.features = train
        self.validate = Validation(model, val, config.beam)
        encode, split = model.vocabulary.encode, model.vocabulary.tokenize
        self.ids = [[encode(split(text)) for text in clip.captions] for clip in self.clips]
        self.usual_length = float(np.mean([len(ids) - 1 for clip in self.ids for ids in clip]))

    def batches(self, epoch: int, rng: np.random.Generator) -> list[Sequence[Row]]:
        lengths = [[len(ids) for ids in clip] for clip in self.ids]
        size, per_row = self.config.batch_size, self.config.captions_per_row
        return plan_epoch(lengths, size, per_row, rng, self.config.sorted_batches)

    def losses(self, batch: Sequence[Row], rng: np.random.Generator) -> dict[str, Tensor]:
        features = self.features(np.array([row.clip for row in batch]), self.model.readings, rng)
        rows = [[self.ids[clip][n] for n in captions] for clip, captions in batch]
        extras = {"usual_length": self.usual_length, "supervision": self.supervision(batch)}
        return self.model.losses(features, pack(rows, self.model.reads_eos)._replace(**extras))

    def supervision(self, batch: Sequence[Row]) -> Any:
        if not self.supervise:
            return None
        return self.supervise([self.clips[clip].captions[n] for clip, some in batch for n in some])
