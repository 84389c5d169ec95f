"""Clips' feature rows on the device, and the choice of rows that a model reads."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from vidlex.core.corpus import Clip
from vidlex.core.device import put
from vidlex.core.errors import VidlexError
from vidlex.video.store import FeatureStore


class Reading(NamedTuple):
    """How a model takes a fixed number of rows from one stream.

    - `parts`: one row from each equal part; at random in training.
    - `even`: evenly spaced from the first row to the last.
    - `set`: up to that many rows, perhaps none. A (clips, rows) mask of the real ones follows them,
      on the host.
    """

    how: Literal["parts", "even", "set"]
    rows: int


def pick_rows(
    counts: np.ndarray, reading: Reading, rng: np.random.Generator | None = None
) -> np.ndarray:
    """(clips, rows) indices into each clip's own rows. Too few are repeated or, in a set, −1."""
    counts, slots = counts[:, None], np.arange(reading.rows)
    if reading.how == "set":
        index = np.where(counts > reading.rows, slots * counts // reading.rows, slots)
        return np.where(slots < counts, index, -1)[:, : max(int(counts.max()), 1)]
    if reading.how == "even":
        return slots * (counts - 1) // (reading.rows - 1)
    low, high = slots * counts // reading.rows, (slots + 1) * counts // reading.rows
    spread = rng.integers(low, np.maximum(high, low + 1)) if rng else (low + high) // 2
    repeated = np.rint(slots * (counts - 1) / (reading.rows - 1)).astype(np.int64)
    return np.where(counts < reading.rows, repeated, spread)


class ClipFeatures:
    def __init__(self, tables: Sequence[Tensor], ranges: Sequence[np.ndarray]) -> None:
        # For each stream, (rows of all clips, width). Padding needs a row to point at.
        self.tables = [t if len(t) else t.new_zeros(1, t.shape[1]) for t in tables]
        self.ranges = list(ranges)  # for each stream, (clips, 2): first row and row count

    @classmethod
    def load(
        cls, stores: Mapping[str, FeatureStore], device: torch.device, *groups: Sequence[Clip]
    ) -> list[Self]:
        """One for each group of clips. They share one copy of the rows."""
        tables = [torch.from_numpy(s.columns["features"]).to(device) for s in stores.values()]
        return [
            cls(tables, [np.array([s.clip_rows(clip) for clip in clips]) for s in stores.values()])
            for clips in groups
        ]

    @classmethod
    def of(cls, streams: Sequence[Sequence[np.ndarray]], device: torch.device) -> Self:
        """From each stream's (rows, width) array for each clip."""
        counts = [np.array([len(rows) for rows in clips]) for clips in streams]
        tables = [torch.from_numpy(np.concatenate(clips)).to(device) for clips in streams]
        return cls(tables, [np.stack([n.cumsum() - n, n], 1) for n in counts])

    def __len__(self) -> int:
        return len(self.ranges[0])

    def __call__(
        self, clips: np.ndarray, readings: Sequence[Reading], rng: np.random.Generator | None = None
    ) -> list[Tensor]:
        """One float32 (clips, rows, width) tensor a stream. Streams are sampled independently."""
        batch = []
        streams = zip(self.tables, self.ranges, readings, strict=True)
        for number, (table, ranges, reading) in enumerate(streams, 1):
            first, counts = ranges[clips].T
            if reading.how != "set" and not counts.all():
                raise VidlexError(
                    f"Stream {number} has no rows for some clips, and the model needs one or more. "
                    "Detected objects suit only a model that reads them as a set."
                )
            picked = pick_rows(counts, reading, rng)
            index = put(np.where(picked < 0, 0, first[:, None] + picked), table.device)
            batch.append(torch.nn.functional.embedding(index, table).float())
            if reading.how == "set":
                batch.append(torch.from_numpy(picked >= 0))
        return batch
