"""The standard pre-norm Transformer decoder, from word ids to final states."""

import math

import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.nn.attention import Attention, KeysValues
from vidlex.nn.decoder import DecoderStack, DecoderState, Words, attend_to_words
from vidlex.nn.dropout import Dropout
from vidlex.nn.kv_cache import KVCache
from vidlex.nn.transformer import feed_forward, sinusoids


class PreNormLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.words = Attention(width, heads)
        self.video = Attention(width, heads)
        self.feed_forward = feed_forward(width, dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = Dropout(dropout)

    def forward(
        self,
        x: Tensor,
        bias: Tensor | None,
        cache: KVCache,
        video: KeysValues,
        weights: list[Tensor] | None = None,
    ) -> Tensor:
        """If `weights` is a list, the layer appends its cross-attention to it."""
        x = x + self.dropout(attend_to_words(self.words, self.norms[0](x), bias, cache))
        queries = self.norms[1](x)
        if weights is not None:  # fused kernels do not give theirs
            weights.append(self.video.weights(queries, video))
        x = x + self.dropout(self.video(queries, video))
        x = x + self.dropout(self.feed_forward(self.norms[2](x)))
        return x


class PreNormDecoder(nn.Module):
    """A base class, so that its weights lie beside the model's own in a stored run."""

    def add_decoder(self, width: int, heads: int, layers: int, dropout: float) -> None:
        """Call this once, from the constructor."""
        self.dropout = Dropout(dropout)
        self.layers = DecoderStack(PreNormLayer(width, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def decode(
        self,
        words: Words,
        table: Tensor,
        state: DecoderState,
        condition: Tensor | None = None,
        weights: list[Tensor] | None = None,
    ) -> tuple[Tensor, DecoderState]:
        """`table` has each word's vector, and `condition` is added to every one that is read."""
        x = scaled_embedding(words.tokens, table) + sinusoids(words.positions, table.shape[1])
        if condition is not None:
            x = x + condition
        x, state = self.layers(self.dropout(x.to(state.dtype)), words.bias, state, weights=weights)
        return self.norm(x), state


def scaled_embedding(ids: Tensor, table: Tensor) -> Tensor:
    """A table starts with rows of about unit length. This brings them to the sinusoids' size."""
    return F.embedding(ids, table) * math.sqrt(table.shape[1])
