"""How the shapes in a plain scene move, without weights."""

import numpy as np

from vidlex.video.extractors.shapes import TRACKS, appearance_of, find_regions
from vidlex.video.rows import Extractor, Rows

STEPS = 8  # points along a path


def load() -> Extractor:
    return blobs


def blobs(pixels: np.ndarray) -> Rows:
    """Follow the regions that stand out from the background, the most active first.

    A frame's row has each region's colour and outline there, and its course through the clip.
    """
    found = find_regions(pixels)
    colour, centre, size, outline, seen = _follow(found)  # each (tracks, frames, ...)

    steps = np.linspace(0, len(pixels) - 1, STEPS).round().astype(int)
    turning = np.abs(outline - outline[:, :1]).mean(-1, keepdims=True)
    changes = [(centre - centre[:, :1]) / 12, 3 * (size - size[:, :1]), 6 * turning, 2 - 2 * seen]
    course = np.concatenate(changes, -1)[:, steps] * seen.any(1, keepdims=True)
    order = np.argsort(-np.abs(course).sum((1, 2)), kind="stable")
    gap = np.linalg.norm(centre[0] - centre[1], axis=-1)[steps] / 24 * seen[1].any()

    looks = appearance_of(colour, outline) * seen.any(1, keepdims=True)
    whole_clip = np.concatenate([course[order].ravel(), gap])
    return {"features": np.hstack([*looks[order], np.tile(whole_clip, (len(pixels), 1))])}


def _follow(frames: list[list[np.ndarray]]) -> list[np.ndarray]:
    """Match regions to tracks by colour. A track that is not seen keeps its last description."""
    tracks = np.zeros((TRACKS, len(frames), 3 + 2 + 1 + 64 + 1))
    fullest = max(frames, key=len)
    for track, region in zip(tracks, fullest, strict=False):
        track[:, :-1] = region
    for time, found in enumerate(frames):
        for region in found:
            nearest = np.abs(tracks[: len(fullest), time, :3] - region[:3]).sum(1).argmin()
            tracks[nearest, time:, :-1] = region
            tracks[nearest, time, -1] = 1
    return np.split(tracks, [3, 5, 6, 70], axis=-1)
