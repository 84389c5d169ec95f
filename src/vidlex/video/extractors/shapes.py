"""Finding plain shapes on a plain background, for the extractors that have no weights."""

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE = 96
TRACKS = 2  # the most regions in a frame
CONTRAST = 95  # from the background, in the channel that differs most
MIN_AREA = 12
_PALETTE = np.stack(np.meshgrid(*[np.linspace(0, 1, 4)] * 3), -1).reshape(-1, 3)


def square_frames(pixels: np.ndarray) -> np.ndarray:
    if pixels.shape[1:3] == (SIDE, SIDE):
        return pixels
    return np.stack([np.asarray(Image.fromarray(frame).resize((SIDE, SIDE))) for frame in pixels])


def appearance_of(colour: np.ndarray, outline: np.ndarray) -> np.ndarray:
    nearness = np.exp(-12 * ((colour[..., None, :] - _PALETTE) ** 2).sum(-1))
    return np.concatenate([4 * nearness, 2 * outline - 1], -1)


def find_regions(pixels: np.ndarray) -> list[list[np.ndarray]]:
    frames = square_frames(pixels)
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
