"""Clips' feature rows on the device, and the choice of rows that a model reads."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from vidlex.data.corpus import Clip
from vidlex.errors import VidlexError
from vidlex.video.store import FeatureStore


def pick_rows(counts: np.ndarray, rows: int, rng: np.random.Generator | None = None) -> np.ndarray:
    """(clips, rows) indices: one from each equal part, at random or else the middle one.

    A clip with fewer rows than that repeats them evenly.
    """
    counts = counts[:, None]
    edges = np.arange(rows + 1) * counts // rows
    low, high = edges[:, :-1], edges[:, 1:]
    spread = rng.integers(low, np.maximum(high, low + 1)) if rng else (low + high) // 2
    repeated = np.rint(np.arange(rows) * (counts - 1) / (rows - 1)).astype(np.int64)
    return np.where(counts < rows, repeated, spread)


class ClipFeatures:
    def __init__(self, tables: Sequence[Tensor], ranges: Sequence[np.ndarray]) -> None:
        self.tables = list(tables)  # for each stream, (rows of all clips, width)
        self.ranges = list(ranges)  # for each stream, (clips, 2): first row and row count

    @classmethod
    def load(
        cls, stores: Mapping[str, FeatureStore], clips: Sequence[Clip], device: torch.device
    ) -> Self:
        tables, ranges = [], []
        for name, store in stores.items():
            spans = np.array([store.clip_rows(clip) for clip in clips])
            if not spans[:, 1].all():
                raise VidlexError(f"{clips[int(spans[:, 1].argmin())].id} has no {name} features.")
            tables.append(torch.from_numpy(store.columns["features"]).to(device))
            ranges.append(spans)
        return cls(tables, ranges)

    def __len__(self) -> int:
        return len(self.ranges[0])

    def __call__(
        self, clips: np.ndarray, rows: int, rng: np.random.Generator | None = None
    ) -> list[Tensor]:
        """One float32 (clips, rows, width) tensor a stream. Streams are sampled independently."""
        batch = []
        for table, ranges in zip(self.tables, self.ranges, strict=True):
            index = torch.from_numpy(ranges[clips, :1] + pick_rows(ranges[clips, 1], rows, rng))
            index = index.to(table.device, non_blocking=True)
            batch.append(torch.nn.functional.embedding(index, table).float())
        return batch
