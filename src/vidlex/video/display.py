"""What a player does to a decoded frame: turn and mirror it, and bring HDR into ordinary range."""

import struct
from functools import cache
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

WHITE = 203  # cd/m² of a sheet of white paper in HDR video, by ITU-R BT.2408
KNEE = 0.75  # light up to this share of white is kept, and all above it is squeezed into the rest
GAMMA = 2.4  # of an ordinary display, by ITU-R BT.1886
HLG_PEAK = 1000  # cd/m² of HLG's reference display

_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)  # of BT.2020's red, green and blue
_FROM_BT2020 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
_FROM_P3 = [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]]
_TO_BT709: dict[int, list[list[float]]] = {
    ColorPrimaries.BT709: np.eye(3).tolist(),
    ColorPrimaries.SMPTE432: _FROM_P3,
}


class Orientation(NamedTuple):
    """One of the eight ways to lay a picture down. The steps are taken in this order."""

    transposed: bool = False
    left_to_right: bool = False
    top_to_bottom: bool = False

    def apply(self, picture: np.ndarray) -> np.ndarray:
        if self.transposed:
            picture = picture.swapaxes(0, 1)
        if self.left_to_right:
            picture = picture[:, ::-1]
        return picture[::-1] if self.top_to_bottom else picture


def orientation(frame: av.VideoFrame) -> Orientation:
    """From the display matrix, which shows the point (x, y) at (a x + c y, b x + d y)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    if abs(b) > abs(a):
        return Orientation(True, c < 0, b < 0)
    return Orientation(False, a < 0, d < 0)


def is_hdr(frame: av.VideoFrame) -> bool:
    return frame.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def tone_mapped(signal: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """From (height, width, 3) uint16 in PQ or HLG, to uint8 for an ordinary display.

    FFmpeg's scaler can do this too, but needs seconds for each video to build its table, and
    either clips the highlights or turns white to grey.
    """
    if transfer == ColorTrc.SMPTE2084:
        light = _pq_light()[signal]
    else:
        scene = _hlg_light()[signal]
        light = HLG_PEAK * scene * (scene @ _LUMINANCE)[..., None] ** 0.2
    to_bt709 = np.array(_TO_BT709.get(primaries, _FROM_BT2020), np.float32)
    light = (light @ to_bt709.T / WHITE).clip(0)

    # All three channels are scaled alike, which keeps the hue.
    red, green, blue = np.moveaxis(light, -1, 0)
    brightest = np.maximum(np.maximum(red, green), blue).clip(KNEE)
    excess, room = brightest - KNEE, 1 - KNEE
    light *= ((KNEE + room * excess / (excess + room)) / brightest)[..., None]
    return np.rint(255 * light ** (1 / GAMMA)).astype(np.uint8)


@cache
def _pq_light() -> np.ndarray:
    """Each 16-bit value's light on the display in cd/m², by ITU-R BT.2100."""
    power = np.linspace(0, 1, 2**16) ** (1 / 78.84375)
    share = (power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)
    return (10_000 * share ** (1 / 0.1593017578125)).astype(np.float32)


@cache
def _hlg_light() -> np.ndarray:
    """Each 16-bit value's light in the scene, from 0 to 1, by ITU-R BT.2100."""
    value = np.linspace(0, 1, 2**16)
    bright = (np.exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(value <= 0.5, value**2 / 3, bright).astype(np.float32)
