"""The KV cache, which spares a decoder from computing its earlier tokens again."""

from typing import Self

import torch
from torch import Tensor, nn

from vidlex.nn.attention import KeysValues


class KVCache:
    """The keys and values that each attention module has made so far, a row for each sequence.

    Only `extend` changes a cache, and never a tensor in it. So a copy is cheap, and a decoder that
    extends a copy leaves its caller's state as it was.
    """

    def __init__(self, entries: dict[nn.Module, KeysValues] | None = None) -> None:
        self._entries = entries or {}

    @property
    def sequences(self) -> int:
        return next((len(keys) for keys, _ in self._entries.values()), 0)

    @property
    def length(self) -> int:
        return next((keys.shape[2] for keys, _ in self._entries.values()), 0)

    def copy(self) -> Self:
        return type(self)(dict(self._entries))

    def extend(self, attention: nn.Module, new: KeysValues) -> KeysValues:
        """Add the new tokens' keys and values, and return those of all tokens."""
        past = self._entries.get(attention)
        self._entries[attention] = concatenate(past, new) if past else new
        return self._entries[attention]

    def select(self, rows: Tensor) -> Self:
        """A cache of these sequences, in this order."""
        return type(self)({key: select_rows(both, rows) for key, both in self._entries.items()})


def concatenate(first: KeysValues, second: KeysValues) -> KeysValues:
    return torch.cat([first[0], second[0]], 2), torch.cat([first[1], second[1]], 2)


def select_rows(source: KeysValues, rows: Tensor) -> KeysValues:
    return source[0].index_select(0, rows), source[1].index_select(0, rows)


def hypothesis_rows(clips: Tensor, parents: Tensor, per_clip: int) -> Tensor:
    """The rows that a search keeps, of a tensor with `per_clip` consecutive rows for each clip."""
    return (clips[:, None] * per_clip + parents).flatten()
