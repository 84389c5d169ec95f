"""Grouping an epoch's captions into batches with almost no padding."""

from collections.abc import Sequence
from itertools import batched, chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vidlex.core.device import put
from vidlex.nn.decoder import Words
from vidlex.text.vocabulary import PAD

type Ids = Sequence[int]
"""A caption from BOS to EOS."""


class Packed(NamedTuple):
    """Several captions of a clip end to end in one row, so that the clip is encoded once.

    Each tensor is (clips, length), and on the host: indices are worked out there, so that a step
    never waits for a GPU.
    """

    tokens: Tensor
    targets: Tensor  # the next token, or PAD where there is none
    positions: Tensor  # counted from each caption's BOS
    captions: int
    usual_length: float | None = None  # targets in an average caption of the whole training set
    supervision: Any = None  # whatever else a method learns from, caption by caption

    def starts(self) -> Tensor:
        """True at each caption's BOS."""
        return (self.positions == 0) & (self.tokens != PAD)

    def inputs(self, device: torch.device) -> Words:
        """For a Transformer. The attention bias is (clips, 1, length, length), and lets a token
        read only itself and the earlier tokens of its own caption."""
        positions = put(self.positions, device)
        slots = torch.arange(positions.shape[1], device=device)
        back = slots[:, None] - slots
        hidden = (back < 0) | (back > positions[..., None])
        bias = torch.where(hidden, -torch.inf, 0.0)[:, None]
        return Words(put(self.tokens, device), positions, bias)

    def targets_at(self, offset: int) -> Tensor:
        """The target `offset` places on in the same caption, or PAD."""
        same_caption = self.positions.roll(-offset, 1) == self.positions + offset
        slots = torch.arange(self.tokens.shape[1]) + offset
        inside = same_caption & (slots >= 0) & (slots < len(slots)) & (self.tokens != PAD)
        return self.targets.roll(-offset, 1).where(inside, PAD)


class Row(NamedTuple):
    clip: int
    captions: list[int]  # their places among the clip's


def plan_epoch(
    lengths: Sequence[Sequence[int]],
    batch_size: int,
    per_row: int,
    rng: np.random.Generator,
    pool: int,
) -> list[Sequence[Row]]:
    """Every caption once: at most `per_row` of a clip in a row, about `batch_size` in a batch.

    The rows of `pool` batches are sorted by length together.
    """
    rows = []
    for clip, captions in enumerate(lengths):
        shuffled = rng.permutation(len(captions)).tolist()
        parts = -(-len(captions) // per_row)
        rows += [Row(clip, shuffled[part::parts]) for part in range(parts)]
    sizes = [sum(lengths[clip][n] for n in captions) for clip, captions in rows]
    per_batch = max(1, round(batch_size * len(rows) / sum(map(len, lengths))))
    batches: list[Sequence[Row]] = []
    for group in batched(rng.permutation(len(rows)).tolist(), per_batch * pool):
        by_length = [rows[index] for index in sorted(group, key=sizes.__getitem__)]
        # The short batch that is left over takes the longest rows, which pad the most.
        batches += batched(by_length, per_batch)
    return [batches[index] for index in rng.permutation(len(batches))]


def pack(rows: Sequence[Sequence[Ids]], reads_eos: bool) -> Packed:
    lines = []
    for captions in rows:
        sizes = [len(caption) if reads_eos else len(caption) - 1 for caption in captions]
        pairs = list(zip(captions, sizes, strict=True))
        tokens = chain.from_iterable(caption[:size] for caption, size in pairs)
        targets = chain.from_iterable([*caption[1:], PAD][:size] for caption, size in pairs)
        lines.append([list(tokens), list(targets), [n for size in sizes for n in range(size)]])
    # Padding has position 0, so it reads only itself. Fewer shapes mean fewer kernels to build.
    length = -(-max(len(line[0]) for line in lines) // 2) * 2
    grid = np.full((3, len(rows), length), PAD)
    for index, line in enumerate(lines):
        grid[:, index, : len(line[0])] = line
    tensors = torch.from_numpy(grid)
    return Packed(tensors[0], tensors[1], tensors[2], sum(map(len, rows)))
