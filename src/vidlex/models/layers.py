"""Layers that the methods share, each with a faster path for short sequences on a CPU."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

type KeysValues = tuple[Tensor, Tensor]
"""Each (batch, heads, length, width / heads)."""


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


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    """Scaled dot-product attention; `bias` is added to the scores."""
    if not (queries.is_cpu and queries.requires_grad):
        return F.scaled_dot_product_attention(queries, keys, values, bias)
    # On rows this short, the fused CPU kernel's backward pass is slower than plain products.
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
    return (scores if bias is None else scores + bias.to(scores.dtype)).softmax(-1) @ values


class Attention(nn.Module):
    """Multi-head attention with the keys and values made apart, so that callers can keep them."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)

    def keys_values(self, source: Tensor) -> KeysValues:
        both = self.key_value(source).unflatten(-1, (2, self.heads, -1))
        keys, values = both.permute(2, 0, 3, 1, 4).contiguous()
        return keys, values

    def forward(self, x: Tensor, source: KeysValues, bias: Tensor | None = None) -> Tensor:
        queries = self.query(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        result: Tensor = self.out(attend(queries, *source, bias).transpose(1, 2).flatten(2))
        return result


def word_losses(states: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
    """−log softmax(states @ weight.T)[target] for each of (rows, width) states, in float32."""
    device = states.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
    losses: Tensor = _WordLosses.apply(states.to(dtype), weight.to(dtype), targets)
    return losses


class _WordLosses(torch.autograd.Function):
    """Cross-entropy that makes one (rows, vocabulary) tensor, in the inputs' own precision."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        probabilities = states @ weight.T
        torch.softmax(probabilities, -1, out=probabilities)
        picked = probabilities.gather(1, targets[:, None])
        # The gradient with respect to the logits is the probabilities minus the one-hot target.
        ctx.save_for_backward(
            states, weight, probabilities.scatter_(1, targets[:, None], picked - 1)
        )
        exact = picked[:, 0].to(torch.promote_types(picked.dtype, torch.float32))
        return -exact.clamp_min(torch.finfo(exact.dtype).tiny).log()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        states, weight, errors = ctx.saved_tensors
        scale = gradients[0][:, None]  # applied to the narrow side of each product
        return (errors @ weight) * scale, errors.T @ (states * scale).to(errors.dtype), None
