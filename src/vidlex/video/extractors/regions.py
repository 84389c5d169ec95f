"""The shapes in a plain scene as objects, without weights."""

import numpy as np

from vidlex.video.extractors.shapes import appearance_of, find_regions
from vidlex.video.rows import Extractor, Rows


def load() -> Extractor:
    return regions


def regions(pixels: np.ndarray) -> Rows:
    """The colour and outline of each region that stands out: objects, without a detector."""
    found = find_regions(pixels)
    rows = np.array([region for frame in found for region in frame]).reshape(-1, 70)
    frame = np.repeat(np.arange(len(found)), [len(frame) for frame in found])
    return {"features": appearance_of(rows[:, :3], rows[:, 6:]), "frame": frame}
