"""Likelihood training in which the model is told how typical each caption is of its clip."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from vidlex.metrics.cider import ORDERS, CiderD, Tokens
from vidlex.text.tokens import tokenize
from vidlex.training.captioner import Captioner
from vidlex.training.captioning import Likelihood, Split
from vidlex.training.config import TrainingConfig
from vidlex.training.packing import Row


def grade_captions(clips: Sequence[Sequence[Tokens]], count: int) -> list[np.ndarray]:
    """Each clip's captions in `count` equal groups, by CIDEr against its others. 0 is best."""
    cider, grades = CiderD(clips), []
    for number, captions in enumerate(clips):
        against_all = len(captions) * cider(captions, np.full(len(captions), number))
        against_itself = [10 * min(len(words), ORDERS) / ORDERS for words in captions]
        ranks = np.argsort(against_itself - against_all, kind="stable").argsort()
        grades.append(ranks * count // len(captions))
    return grades


class GradedLikelihood(Likelihood):
    def __init__(self, model: Captioner, config: TrainingConfig, train: Split, val: Split) -> None:
        super().__init__(model, config, train, val)
        tokens = [[tokenize(text) for text in clip.captions] for clip in self.clips]
        self.grades = grade_captions(tokens, model.config.grades)

    def supervision(self, batch: Sequence[Row]) -> Tensor:
        return torch.from_numpy(np.concatenate([self.grades[clip][some] for clip, some in batch]))
