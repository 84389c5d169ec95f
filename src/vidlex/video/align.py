"""Lining up streams that sample a clip at different moments."""

from collections.abc import Sequence

import numpy as np

from vidlex.video.rows import Rows


def nearest(positions: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each wanted position, the index of the nearest among sorted `positions`."""
    return np.searchsorted((positions[1:] + positions[:-1]) / 2, wanted)


def side_by_side(streams: Sequence[Rows], positions: np.ndarray | None = None) -> np.ndarray:
    """Each stream's nearest row at each position; by default at those of the first stream."""
    positions = streams[0]["position"] if positions is None else positions
    return np.hstack([rows["features"][nearest(rows["position"], positions)] for rows in streams])
