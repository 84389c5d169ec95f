"""A Transformer decoder's key/value cache. It is a value: every change returns a new one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import torch
from torch import Tensor

from vidlex.nn.attention import Attention, KeysValues

type Layer = Callable[[Tensor, KeysValues | Tensor, KeysValues], tuple[Tensor, KeysValues]]


class Cache(NamedTuple):
    video: list[KeysValues]  # for each layer, by clip; a clip's hypotheses share them
    words: list[KeysValues]  # for each layer, by hypothesis

    @classmethod
    def start(cls, video: list[KeysValues]) -> Self:
        return cls(video, [(keys[:, :, :0], values[:, :, :0]) for keys, values in video])

    @property
    def position(self) -> int:
        return self.words[0][0].shape[2]

    @property
    def dtype(self) -> torch.dtype:
        return self.video[0][0].dtype

    def through(
        self, layers: Iterable[Layer], x: Tensor, bias: Tensor | None
    ) -> tuple[Tensor, Self]:
        """Decode packed rows under their attention `bias`, or else each hypothesis's next token."""
        words = []
        for layer, past, video in zip(layers, self.words, self.video, strict=True):
            x, read = layer(x, past if bias is None else bias, video)
            words.append(read)
        return x, self._replace(words=words)

    def select(self, clips: Tensor, parents: Tensor) -> Self:
        width = len(self.words[0][0]) // len(self.video[0][0])
        rows = (clips[:, None] * width + parents).flatten()
        return self._replace(
            video=[(k.index_select(0, clips), v.index_select(0, clips)) for k, v in self.video],
            words=[(k.index_select(0, rows), v.index_select(0, rows)) for k, v in self.words],
        )


def attend_to_words(
    attention: Attention, x: Tensor, past: KeysValues | Tensor
) -> tuple[Tensor, KeysValues]:
    """Causal self-attention over (clips, n, width), and the keys and values that it read.

    Given a packed row's attention bias, n is the row's tokens. Given past keys and values, n is the
    clip's hypotheses, each with one new token.
    """
    if isinstance(past, Tensor):
        source = attention.keys_values(x)
        return attention(x, source, past), source
    tokens = x.flatten(0, 1)[:, None]
    keys, values = attention.keys_values(tokens)
    source = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
    return attention(tokens, source).view(x.shape), source
