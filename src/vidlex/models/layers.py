"""Layers that the methods share, each with a faster path for short sequences on a CPU."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.device import has_onednn

LARGE_PRODUCT = 2**24  # multiplications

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


def working_dtype(weight: Tensor) -> torch.dtype:
    device = weight.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, with two faster ways on a CPU.

    Large float32 products without a gradient go to oneDNN, which on some processors is twice as
    fast as the default library. In bfloat16 it builds new kernels for each new shape, so the rows
    of a (rows, width) input are padded to a few counts.
    """
    dtype, grain = working_dtype(weight), max(16, 2 ** (len(x).bit_length() - 4))
    large = x.numel() * len(weight) >= LARGE_PRODUCT and not torch.is_grad_enabled()
    if large and dtype == torch.float32 and has_onednn(x.device):
        product: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
        return product
    if not x.is_cpu or dtype != torch.bfloat16 or x.dim() != 2 or not len(x) % grain:
        return F.linear(x, weight, bias)
    return F.linear(F.pad(x.to(dtype), (0, 0, 0, -len(x) % grain)), weight, bias)[: len(x)]


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    """Scaled dot-product attention; `bias` is added to the scores."""
    bias = None if bias is None else bias.to(queries.dtype)
    if not (queries.is_cpu and queries.requires_grad):
        return F.scaled_dot_product_attention(queries, keys, values, bias)
    # On rows this short, the fused CPU kernel's backward pass is slower than plain products.
    return _weights(queries, keys, bias) @ values


def _weights(queries: Tensor, keys: Tensor, bias: Tensor | None) -> Tensor:
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
    return (scores if bias is None else scores + bias).softmax(-1)


class Attention(nn.Module):
    """Multi-head attention with the keys and values made apart, so that callers can keep them."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = Linear(width, width)
        self.key_value = Linear(width, 2 * width)
        self.out = Linear(width, width)

    def keys_values(self, source: Tensor) -> KeysValues:
        both = self.key_value(source).unflatten(-1, (2, self.heads, -1))
        keys, values = both.permute(2, 0, 3, 1, 4).contiguous()
        return keys, values

    def _queries(self, x: Tensor) -> Tensor:
        queries: Tensor = self.query(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        return queries

    def forward(self, x: Tensor, source: KeysValues, bias: Tensor | None = None) -> Tensor:
        mixed = attend(self._queries(x), *source, bias)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return result

    def weights(self, x: Tensor, source: KeysValues) -> Tensor:
        """(batch, heads, length, source length)."""
        return _weights(self._queries(x), source[0], None)


def feed_forward(width: int, dropout: float) -> nn.Module:
    widen, narrow = Linear(width, 4 * width), Linear(4 * width, width)
    return nn.Sequential(widen, nn.ReLU(), Dropout(dropout), narrow)


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """(..., width) position codes, with sines on the even channels."""
    angles = positions[..., None] * 1e4 ** (
        -torch.arange(0, width, 2, device=positions.device) / width
    )
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(-2)


def check_sizes(width: int, heads: int, rows: int, *dropouts: float) -> None:
    """The limits that every method's settings share."""
    if min(width, heads) < 1 or width % heads:
        raise ValueError("width must be a multiple of heads, and both above 0")
    if rows < 2:
        raise ValueError("rows must be at least 2")
    if not all(0 <= dropout < 1 for dropout in dropouts):
        raise ValueError("dropout must be at least 0 and below 1")


def word_losses(
    states: Tensor, weight: Tensor, targets: Tensor, bias: Tensor | None = None
) -> Tensor:
    """−log softmax(states @ weight.T + bias)[target] for (rows, width) states, in float32."""
    dtype = working_dtype(weight)
    bias = None if bias is None else bias.to(dtype)
    spare = -len(states) % 32  # a CPU builds new kernels for each new shape
    states, padded = F.pad(states.to(dtype), (0, 0, 0, spare)), F.pad(targets, (0, spare))
    losses: Tensor = _WordLosses.apply(states, weight.to(dtype), bias, padded)
    return losses[: len(targets)]


class _WordLosses(torch.autograd.Function):
    """Cross-entropy that makes one (rows, vocabulary) tensor, in the inputs' own precision."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, weight: Tensor, bias: Tensor | None, targets: Tensor
    ) -> Tensor:
        probabilities = F.linear(states, weight, bias)
        torch.softmax(probabilities, -1, out=probabilities)
        places = torch.arange(len(targets), device=targets.device), targets
        picked = probabilities[places]
        # The gradient with respect to the logits is the probabilities minus the one-hot target.
        probabilities[places] = picked - 1  # scatter_ would copy all of them to float32
        ctx.save_for_backward(states, weight, probabilities)
        exact = picked.float()
        return -exact.clamp_min(torch.finfo(exact.dtype).tiny).log()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor | None, None]:
        states, weight, errors = ctx.saved_tensors
        scale = gradients[0][:, None]  # applied to the narrow side of each product
        for_weight = errors.T @ (states * scale).to(errors.dtype)
        for_bias = (scale.T.to(errors.dtype) @ errors)[0] if ctx.needs_input_grad[2] else None
        return (errors @ weight) * scale, for_weight, for_bias, None
