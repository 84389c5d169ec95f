"""Whether two files show the same video: a cheap sketch of each, and a close look at a pair.

Differences are in levels of brightness, from 0 to 255. Each limit lies above what strong
compression does to a copy, and below what parts different clips of one scene.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidlex.video.decode import VideoFile

SIDE = 64  # frames are decoded to a square of this many pixels a side
COLOUR_SIDE, GREY_SIDE = 8, 32  # cells a side; compression blurs colour more than brightness
LUMA = np.array([0.299, 0.587, 0.114])

SKETCHED_FRAMES = 8
# Not quite the middle of each part, where a frame often starts, so rounding cannot change the pick.
PLACE_IN_PART = 0.4857
SLACK_SECONDS, SLACK_FRAMES = 0.5, 3  # what a new frame rate can add to the duration
SKETCH_LIMIT = 6.0
RETIMED_SKETCH_LIMIT = 12.0  # the two sketches then hold slightly different moments

COMPARED_FRAMES = 16
MOST_NEARBY = 128  # frames among which one frame's twin is looked for
CELL_LIMIT = 45.0  # in any one cell of any frame
SHARE_OF_CONTRAST = 0.22
SHARE_OF_MOTION = 0.4
FLICKER = 3.0  # the motion that compression adds to a still scene


class Sketch(NamedTuple):
    duration: float
    frames: int
    picture: np.ndarray  # (COLOUR_SIDE, COLOUR_SIDE, 3), the mean over the whole video


def sketch_of(path: Path) -> Sketch:
    with VideoFile(path, SIDE) as file:
        moments = (np.arange(SKETCHED_FRAMES) + PLACE_IN_PART) / SKETCHED_FRAMES * file.duration
        [(_, frames)] = file.read([[file.pick(1, (time, time))[0] for time in moments]])
    picture = _shrunk(frames.pixels, COLOUR_SIDE).mean(0)
    return Sketch(file.duration, len(file), picture.astype(np.float16))


def may_be_copies(first: Sketch, second: Sketch) -> bool:
    longer_by = abs(first.duration - second.duration)
    frame_time = max(first.duration / first.frames, second.duration / second.frames)
    if longer_by > max(SLACK_SECONDS, SLACK_FRAMES * frame_time):
        return False
    same_timing = first.frames == second.frames and longer_by < frame_time / 10
    distance = np.sqrt(np.mean((first.picture.astype(float) - second.picture) ** 2))
    return bool(distance <= (SKETCH_LIMIT if same_timing else RETIMED_SKETCH_LIMIT))


def are_copies(first: Path, second: Path) -> bool:
    """Whether the two differ by no more than scaling and compression explain."""
    ours, theirs = _twin_frames(first, second)
    colour_difference = _shrunk(ours, COLOUR_SIDE) - _shrunk(theirs, COLOUR_SIDE)
    if np.abs(colour_difference).max() > CELL_LIMIT:
        return False
    ours, theirs = _shrunk(ours, GREY_SIDE) @ LUMA, _shrunk(theirs, GREY_SIDE) @ LUMA
    return _same_pictures(ours, theirs) and _same_motion(ours, theirs)


def _same_pictures(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Judged against the contrast, or any two dark or plain videos would pass."""
    difference, contrast = ours - theirs, min(ours.std(), theirs.std())
    return bool(
        np.abs(difference).max() <= CELL_LIMIT
        and abs(difference.mean()) <= contrast
        and difference.std() <= SHARE_OF_CONTRAST * contrast
    )


def _same_motion(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Clips from a fixed camera may differ only in a few cells, where something moves."""
    most_motion = max(ours.std(0).max(), theirs.std(0).max())
    most_disagreement = (ours - theirs).std(0).max()
    return bool(most_disagreement <= max(FLICKER, SHARE_OF_MOTION * most_motion))


def _twin_frames(first: Path, second: Path) -> tuple[np.ndarray, np.ndarray]:
    """Frames of the video that has fewer, and for each the most alike near that time in the other.

    A change of frame rate drops or repeats frames, so the same time may show a neighbour.
    """
    with VideoFile(first, SIDE) as one, VideoFile(second, SIDE) as other:
        sparse, dense = sorted((one, other), key=len)
        frames = sparse.sample(COMPARED_FRAMES)
        reach = abs(one.duration - other.duration) + 1.5 * sparse.duration / len(sparse)
        groups = [dense.pick(MOST_NEARBY, (time - reach, time + reach)) for time in frames.times]
        twins = np.empty_like(frames.pixels)
        for place, nearby in dense.read(groups):
            errors = (nearby.pixels.astype(np.float32) - frames.pixels[place]) ** 2
            twins[place] = nearby.pixels[errors.mean((1, 2, 3)).argmin()]
    return frames.pixels, twins


def _shrunk(frames: np.ndarray, side: int) -> np.ndarray:
    """(frames, SIDE, SIDE, 3) as the means of (frames, side, side, 3) cells."""
    cell = SIDE // side
    return frames.reshape(len(frames), side, cell, side, cell, 3).mean((2, 4))
