"""The colours of a plain scene, without weights."""

import numpy as np

from vidlex.video.extractors.shapes import square_frames
from vidlex.video.rows import Extractor, Rows


def load() -> Extractor:
    return scene


def scene(pixels: np.ndarray) -> Rows:
    """The median colour of each of six horizontal bands."""
    bands = square_frames(pixels)[:, ::4, ::4].reshape(len(pixels), 6, -1, 3)
    return {"features": np.median(bands, axis=2).reshape(len(pixels), -1) / 32 - 1.5}
