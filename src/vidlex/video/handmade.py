"""Extractors without weights. They read pixels alone, and suit plain scenes like the toy's."""

import numpy as np
from PIL import Image
from scipy import ndimage

from vidlex.video.store import Rows

SIDE = 96
TRACKS = 2
STEPS = 8  # points along a path
CONTRAST = 95  # from the background, in the channel that differs most
MIN_AREA = 12
_PALETTE = np.stack(np.meshgrid(*[np.linspace(0, 1, 4)] * 3), -1).reshape(-1, 3)


def _square(pixels: np.ndarray) -> np.ndarray:
    if pixels.shape[1:3] == (SIDE, SIDE):
        return pixels
    return np.stack([np.asarray(Image.fromarray(frame).resize((SIDE, SIDE))) for frame in pixels])


def scene(pixels: np.ndarray) -> Rows:
    """The median colour of each of six horizontal bands."""
    bands = _square(pixels)[:, ::4, ::4].reshape(len(pixels), 6, -1, 3)
    return {"features": np.median(bands, axis=2).reshape(len(pixels), -1) / 32 - 1.5}


def blobs(pixels: np.ndarray) -> Rows:
    """Follow the regions that stand out from the background, the most active first.

    A frame's row has each region's colour and outline there, and its course through the clip.
    """
    colour, centre, size, outline, seen = _follow(_find(pixels))  # each (tracks, frames, ...)

    steps = np.linspace(0, len(pixels) - 1, STEPS).round().astype(int)
    turning = np.abs(outline - outline[:, :1]).mean(-1, keepdims=True)
    changes = [(centre - centre[:, :1]) / 12, 3 * (size - size[:, :1]), 6 * turning, 2 - 2 * seen]
    course = np.concatenate(changes, -1)[:, steps] * seen.any(1, keepdims=True)
    order = np.argsort(-np.abs(course).sum((1, 2)), kind="stable")
    gap = np.linalg.norm(centre[0] - centre[1], axis=-1)[steps] / 24 * seen[1].any()

    looks = _looks(colour, outline) * seen.any(1, keepdims=True)
    whole_clip = np.concatenate([course[order].ravel(), gap])
    return {"features": np.hstack([*looks[order], np.tile(whole_clip, (len(pixels), 1))])}


def regions(pixels: np.ndarray) -> Rows:
    """The colour and outline of each region that stands out: objects, without a detector."""
    found = _find(pixels)
    rows = np.array([region for frame in found for region in frame]).reshape(-1, 70)
    frame = np.repeat(np.arange(len(found)), [len(frame) for frame in found])
    return {"features": _looks(rows[:, :3], rows[:, 6:]), "frame": frame}


def _looks(colour: np.ndarray, outline: np.ndarray) -> np.ndarray:
    nearness = np.exp(-12 * ((colour[..., None, :] - _PALETTE) ** 2).sum(-1))
    return np.concatenate([4 * nearness, 2 * outline - 1], -1)


def _find(pixels: np.ndarray) -> list[list[np.ndarray]]:
    frames = _square(pixels)
    background = np.median(frames[:, ::8, ::8].reshape(-1, 3), axis=0).astype(np.int16)
    red, green, blue = np.moveaxis(np.abs(frames - background) > CONTRAST, -1, 0)
    return [_largest(frame, mask) for frame, mask in zip(frames, red | green | blue, strict=True)]


def _largest(frame: np.ndarray, mask: np.ndarray) -> list[np.ndarray]:
    """The largest regions, each as colour (3), centre (2), log size (1) and outline (64)."""
    labels, _ = ndimage.label(mask)
    areas = np.bincount(labels.ravel())[1:]
    boxes = ndimage.find_objects(labels)
    found = []
    for index in np.argsort(-areas, kind="stable")[:TRACKS]:
        if areas[index] >= MIN_AREA:
            rows, columns = box = boxes[index]
            inside = labels[box] == index + 1
            square = np.zeros((max(inside.shape),) * 2, np.float32)
            top, left = (len(square) - np.array(inside.shape)) // 2
            square[top : top + inside.shape[0], left : left + inside.shape[1]] = inside
            outline = np.asarray(Image.fromarray(square).resize((8, 8), Image.Resampling.BILINEAR))
            centre = (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2
            colour = frame[box][inside].mean(0) / 255
            found.append(np.concatenate([colour, centre, [np.log(areas[index]) / 2], *outline]))
    return found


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
