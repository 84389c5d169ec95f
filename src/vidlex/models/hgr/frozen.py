"""Retrieval in a frozen image-text model's own space: untrained, or with small learned changes."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.nn.dropout import Dropout
from vidlex.nn.matching import Frames, focused_scores

# All chosen on MSR-VTT's validation clips, for SigLIP 2.
FOCUS = 0.07  # the temperature of the softmax that weights frames
TEMPERATURE = 0.03  # of the softmax over clips, in the loss and in the hub penalty
CENTRING, HUB_WEIGHT = 0.5, 0.7
PACE = 0.1  # the adapters learn at this share of the rate that suits a model from scratch
BANK = 2048  # training captions


class Adapter(nn.Module):
    """x + A (x − mean), less a part of the mean. A starts at 0."""

    mean: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.change = nn.Linear(width, width)
        self.dropout = Dropout(dropout)
        nn.init.zeros_(self.change.weight)
        nn.init.zeros_(self.change.bias)

    def forward(self, vectors: Tensor) -> Tensor:
        x = F.normalize(vectors.float(), dim=-1)
        changed: Tensor = x - CENTRING * self.mean + PACE * self.change(self.dropout(x - self.mean))
        return changed


class FrozenSpace(nn.Module):
    bank: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.text, self.video = Adapter(width, dropout), Adapter(width, dropout)
        self.register_buffer("bank", torch.zeros(BANK, width, dtype=torch.float16))

    @torch.no_grad()
    def calibrate(self, sentences: Tensor, frames: Tensor) -> None:
        """From the embeddings of the training captions and frames."""
        for adapter, vectors in ((self.text, sentences), (self.video, frames)):
            adapter.mean.copy_(F.normalize(vectors.float()).mean(0))
        self.bank.copy_(sentences[torch.arange(BANK) * len(sentences) // BANK])

    def hubness(self, frames: Frames) -> Tensor:
        """(clips,): how well each matches captions in general. No test query takes part."""
        scores = focused_scores(self.text(self.bank), frames, FOCUS)
        return HUB_WEIGHT * TEMPERATURE * (scores / TEMPERATURE).logsumexp(0)
