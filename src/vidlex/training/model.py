"""What every method's model is made from, and so what a stored run must hold."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from vidlex.text.vocabulary import EOS, SPECIALS, Vocabulary


class VideoModel(nn.Module):
    def __init__(self, config: Any, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.widths = list(widths)  # of each stream's features
        self.vocabulary = vocabulary

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def frequency_bias(vocabulary: Vocabulary) -> torch.Tensor:
    """An output bias that spares the hidden states from having to encode the words' frequencies."""
    counts = torch.tensor([1.0] * len(SPECIALS) + list(vocabulary.counts.values()))
    counts[EOS] = counts.max()
    return (counts / counts.sum()).log()
