"""Multi-head attention, with a faster path for short sequences on a CPU."""

import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.nn.linear import Linear

type KeysValues = tuple[Tensor, Tensor]
"""Each (batch, heads, length, width / heads)."""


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
