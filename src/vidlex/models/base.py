"""What every method's model is made from, and so what a stored run must hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from vidlex.text.vocabulary import EOS, SPECIALS, Vocabulary

MIN_MENTIONS = 6  # in the training captions, for a word to be a scene element


class Method(nn.Module):
    def __init__(self, config: Any, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.widths = list(widths)  # of each stream's features
        self.vocabulary = vocabulary

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


@torch.no_grad()
def start_from(embedding: nn.Embedding | nn.Linear, vectors: np.ndarray) -> None:
    """Set the words' rows to the leading components of their vectors, at the table's own scale."""
    centred = torch.from_numpy(vectors).float()
    centred -= centred.mean(0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)
    rows = centred @ axes[:, : embedding.weight.shape[1]]
    scale = embedding.weight.std().item() / rows.std().clamp_min(1e-9)
    embedding.weight[len(SPECIALS) : len(SPECIALS) + len(rows), : rows.shape[1]] = scale * rows


def scene_candidates(vocabulary: Vocabulary) -> list[str]:
    """A prefix of the vocabulary, which is sorted by count."""
    words = [word for word, count in vocabulary.counts.items() if count >= MIN_MENTIONS]
    return words or list(vocabulary.counts)


def frequency_bias(vocabulary: Vocabulary) -> torch.Tensor:
    """An output bias that spares the hidden states from having to encode the words' frequencies."""
    counts = torch.tensor([1.0] * len(SPECIALS) + list(vocabulary.counts.values()))
    counts[EOS] = counts.max()
    return (counts / counts.sum()).log()
