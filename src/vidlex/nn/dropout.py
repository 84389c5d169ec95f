"""Dropout, with a faster way to draw its mask on a CPU."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout that cuts each 64-bit random number into four, since a CPU draws them one by one."""

    def __init__(self, p: float) -> None:
        super().__init__()
        self.p = p

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.p or not x.is_cpu:
            return F.dropout(x, self.p, self.training)
        bits = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
        kept = torch.empty_like(draws)
        torch.ge(draws, min(round(self.p * 2**16), 2**16 - 1) - 2**15, out=kept)
        return x * kept.to(x.dtype) * (1 / (1 - self.p))
