"""Clip captioning: the likelihood objective, and captioning a whole split."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from vidlex.data.corpus import Clip
from vidlex.decoding.beam import beam_search
from vidlex.metrics.cider import CiderD
from vidlex.models.captioner import Captioner
from vidlex.text.tokens import tokenize
from vidlex.training.config import TrainingConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.packing import Row, pack, plan_epoch

CLIPS_PER_SEARCH = 128


def generate(model: Captioner, features: ClipFeatures, beam: int) -> list[str]:
    """A caption for every clip, searched in float32."""
    model.eval()
    captions = []
    for first in range(0, len(features), CLIPS_PER_SEARCH):
        clips = np.arange(first, min(first + CLIPS_PER_SEARCH, len(features)))
        ids = beam_search(model, features(clips, model.rows), beam, model.vocabulary.max_words)
        captions += [model.vocabulary.decode(row) for row in ids.tolist()]
    return captions


class Likelihood:
    """Teacher forcing on the training clips, judged by CIDEr on the validation clips."""

    def __init__(
        self,
        model: Captioner,
        config: TrainingConfig,
        train: tuple[Sequence[Clip], ClipFeatures],
        val: tuple[Sequence[Clip], ClipFeatures],
    ) -> None:
        self.model, self.config = model, config
        self.features, self.val_features = train[1], val[1]
        encode = model.vocabulary.encode
        self.captions = [[encode(tokenize(text)) for text in clip.captions] for clip in train[0]]
        self.cider = CiderD([[tokenize(text) for text in clip.captions] for clip in val[0]])

    def batches(self, rng: np.random.Generator) -> list[Sequence[Row]]:
        return plan_epoch(self.captions, self.config.batch_size, self.config.captions_per_row, rng)

    def losses(self, batch: Sequence[Row], rng: np.random.Generator) -> dict[str, Tensor]:
        features = self.features(np.array([row.clip for row in batch]), self.model.rows, rng)
        packed = pack([row.captions for row in batch], self.model.reads_eos, features[0].device)
        return self.model.losses(features, packed)

    def validate(self) -> float:
        captions = generate(self.model, self.val_features, self.config.beam)
        return 100 * float(self.cider([caption.split() for caption in captions]).mean())
