"""What Transformer decoders share: a stack of layers that read their own words, then the video."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from vidlex.nn.attention import Attention, KeysValues
from vidlex.nn.kv_cache import KVCache, hypothesis_rows, select_rows


class Words(NamedTuple):
    """A decoder's input: whole captions packed into rows, or each hypothesis's next token."""

    tokens: Tensor  # (clips, tokens of a row) or (clips, hypotheses)
    positions: Tensor
    bias: Tensor | None  # of self-attention in packed rows; None for next tokens


class DecoderState(NamedTuple):
    video: list[KeysValues]  # for each layer, by clip; a clip's hypotheses share them
    cache: KVCache  # of the words, by hypothesis

    @property
    def dtype(self) -> torch.dtype:
        return self.video[0][0].dtype

    def next_words(self, tokens: Tensor) -> Words:
        return Words(tokens, tokens.new_full((), self.cache.length), None)

    def select(self, clips: Tensor, parents: Tensor) -> Self:
        per_clip = self.cache.sequences // len(self.video[0][0])
        cache = self.cache.select(hypothesis_rows(clips, parents, per_clip))
        return type(self)([select_rows(source, clips) for source in self.video], cache)


class DecoderStack(nn.ModuleList):
    """Each layer has a cross-attention `video`, and is called with `(x, bias, cache, video)`."""

    def start(self, memory: Tensor) -> DecoderState:
        """From the encoder's (clips, rows, width) output."""
        layers: Iterable[Any] = self
        return DecoderState([layer.video.keys_values(memory) for layer in layers], KVCache())

    def forward(
        self, x: Tensor, bias: Tensor | None, state: DecoderState, **options: Any
    ) -> tuple[Tensor, DecoderState]:
        """`options` go to every layer."""
        cache = state.cache.copy()
        for layer, video in zip(self, state.video, strict=True):
            x = layer(x, bias, cache, video, **options)
        return x, DecoderState(state.video, cache)


def attend_to_words(attention: Attention, x: Tensor, bias: Tensor | None, cache: KVCache) -> Tensor:
    """Causal self-attention over (clips, n, width), where n and `bias` are as in `Words`."""
    # A packed row is one sequence. A hypothesis is a sequence of its own, with one new token.
    sequences = x.flatten(0, 1)[:, None] if bias is None else x
    source = cache.extend(attention, attention.keys_values(sequences))
    mixed: Tensor = attention(sequences, source, bias)
    return mixed.view(x.shape)
