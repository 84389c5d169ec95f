"""Consensus, or minimum Bayes risk, decoding: the candidate with the highest expected CIDEr.

The model's own samples, and the captions of the most similar training clips, stand in for the
references. No clip's result depends on another's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vidlex.decoding.sampling import sample
from vidlex.metrics.cider import CiderD, Tokens
from vidlex.text.tokens import ends_badly

# All chosen on MSR-VTT's validation clips and on training clips set aside, for SigLIP 2.
COOLING = 0.7  # the temperature at which candidates are drawn, from the best grade
SAMPLES = 12  # from each grade
NEIGHBOURS, FOCUS = 30, 0.08  # the temperature of the softmax over their cosines
TRUST = 0.65  # the neighbours' share of the vote


def most_agreed(
    candidates: Sequence[Tokens],
    samples: Sequence[Tokens],
    training: CiderD,
    neighbours: np.ndarray,
    weights: np.ndarray,
) -> int:
    """The place of the candidate with the highest expected CIDEr; in a tie, the first."""
    own = CiderD([samples], training)(candidates, np.zeros(len(candidates), np.int64))
    theirs = training(list(candidates) * len(neighbours), neighbours.repeat(len(candidates)))
    votes = (1 - TRUST) * own + TRUST * weights @ theirs.reshape(len(neighbours), -1)
    return int(votes.argmax())


@torch.inference_mode()
def consensus(model: Any, features: Sequence[Tensor], likeliest: Sequence[str]) -> list[str]:
    """`model` is a `best.Model` with precedents. Each clip's `likeliest` caption competes too."""
    vocabulary, device, captions = model.vocabulary, model.device, []

    def draw(start: Any, shape: tuple[int, int], temperature: float) -> list[str]:
        greedy = torch.zeros(shape, dtype=torch.bool, device=device)
        ids = sample(model, start, greedy, vocabulary.max_words, temperature)
        return [vocabulary.decode(row) for row in ids.flatten(0, 1).tolist()]

    cosines, neighbours = model.precedents.nearest(model.signature(features), NEIGHBOURS)
    neighbours, weights = neighbours.cpu().numpy(), (cosines / FOCUS).softmax(1).cpu().numpy()
    for clip, first in enumerate(likeliest):
        start = model.start_each_grade([rows[clip : clip + 1] for rows in features])
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(0)
            drawn = draw(start, (1, model.config.candidates), COOLING)
            samples = draw(start, (model.config.grades, SAMPLES), 1.0)
        complete = [text for text in drawn if not ends_badly(vocabulary.tokenize(text))]
        candidates = list(dict.fromkeys([first, *complete]))
        winner = most_agreed(
            [vocabulary.tokenize(text) for text in candidates],
            [vocabulary.tokenize(text) for text in samples],
            model.precedents.cider,
            neighbours[clip],
            weights[clip],
        )
        captions.append(candidates[winner])
    return captions
