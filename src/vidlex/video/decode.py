"""Sampling frames by timestamp, as a player shows them, in memory that ignores their number."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vidlex.core.errors import VidlexError
from vidlex.video.container import damage
from vidlex.video.display import Orientation, is_hdr, orientation, tone_mapped
from vidlex.video.formats import NO_VIDEO_STREAM, open_container, video_stream
from vidlex.video.packets import Damaged, frame_packets

MAX_SHORT_SIDE = 720  # larger frames are scaled down; no extractor looks closer
MAX_PIXELS = 8192 * 8192
SEEK_WORTH = 16  # frames skipped
SEEK_TRIES = 2


class UnreadableVideo(VidlexError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def require_file(path: Path) -> None:
    """Raise `UnreadableVideo` unless this is a plain file with bytes that can be read."""
    try:
        if not path.is_file():
            raise UnreadableVideo(path, "no such file")
        with path.open("rb") as file:
            if not file.read(1):
                raise UnreadableVideo(path, "the file is empty")
    except OSError as error:
        raise UnreadableVideo(path, f"the file cannot be read ({error.strerror})") from None


class Frames(NamedTuple):
    pixels: np.ndarray  # (frames, height, width, 3) uint8
    times: np.ndarray  # (frames,) seconds from the first frame, at the middle of each one's showing


class VideoFile:
    """An open video. Its timeline comes from the packets, since headers misstate it.

    With `side`, frames are scaled to a square of that many pixels a side.
    """

    def __init__(self, path: Path, side: int | None = None) -> None:
        self.path = path
        self._reformatter = VideoReformatter()
        self._size = None if side is None else (side, side)
        self._orientation: Orientation | None = None
        require_file(path)
        with self._reading():
            if reason := damage(path):
                raise UnreadableVideo(path, reason)
            self._open()
            try:
                self._index()
            except BaseException:
                self._container.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Damaged as error:
            raise UnreadableVideo(self.path, str(error)) from None
        except (av.FFmpegError, OSError) as error:
            raise UnreadableVideo(self.path, f"not a readable video ({error.strerror})") from None

    def _open(self) -> None:
        self._container = open_container(self.path)
        if (stream := video_stream(self._container)) is None:
            self._container.close()
            raise UnreadableVideo(self.path, NO_VIDEO_STREAM)
        self._stream = stream
        # Threads cost more to start than a few small frames do to decode.
        pixels = self._stream.cctx.width * self._stream.cctx.height
        large = pixels > 640 * 480 or pixels * self._stream.frames > 10_000_000
        self._stream.cctx.thread_count = 0 if large else 1
        self._stream.cctx.thread_type = "AUTO"

    def _index(self) -> None:
        stream = self._stream
        if stream.cctx.width * stream.cctx.height > MAX_PIXELS:
            raise UnreadableVideo(self.path, f"frames are over the limit of {MAX_PIXELS:,} pixels")
        # AVI stores no presentation times, so reordered frames can only be counted from the start.
        self._counted = self._container.format.name == "avi" and stream.cctx.has_b_frames
        ticks, keys, last, untimed = array("q"), array("q"), (0, 0), 0
        for packet in frame_packets(self._container, stream):
            tick = packet.dts if self._counted or packet.pts is None else packet.pts
            if tick is None:
                untimed += 1
                continue
            if not ticks or tick >= last[0]:
                last = (tick, packet.duration or 0)
            ticks.append(tick)
            if packet.is_keyframe:
                keys.append(tick)
        if not ticks and not untimed:
            raise UnreadableVideo(self.path, "the file has no frames")
        self._tick = Fraction(stream.time_base.numerator, stream.time_base.denominator)
        if not ticks or _lacks_times(self._container.format, untimed):  # so it plays steadily
            rate = stream.guessed_rate or stream.average_rate or Fraction(25)
            self._tick, self._counted = Fraction(rate.denominator, rate.numerator), True
            ticks, keys = array("q", range(len(ticks) + untimed)), array("q")
            last = (ticks[-1], 1)
        self._can_seek = not self._counted
        self._ticks = np.unique(ticks)
        self._keys = np.union1d([0], np.searchsorted(self._ticks, keys))
        usual_gap = int(np.median(np.diff(self._ticks))) if len(self._ticks) > 1 else 1
        self._edges = np.append(self._ticks, last[0] + (last[1] or usual_gap)) - self._ticks[0]
        self.duration = float(int(self._edges[-1]) * self._tick)

    def __len__(self) -> int:
        """The number of frames."""
        return len(self._ticks)

    def pick(self, count: int, span: tuple[float, float] | None = None) -> list[int]:
        """The frames on screen at the middles of `count` equal parts; all, if there are no more."""
        start, end = (0, int(self._edges[-1])) if span is None else (t / self._tick for t in span)
        inner = self._edges[1:-1]
        first = int(np.searchsorted(inner, start, side="right"))
        last = max(first, int(np.searchsorted(inner, end, side="left")))
        if last - first < count:
            return list(range(first, last + 1))
        middles = start + (2 * np.arange(count) + 1) * (end - start) / (2 * count)
        chosen: list[int] = np.searchsorted(inner, middles, side="right").tolist()
        return chosen

    def sample(self, count: int, span: tuple[float, float] | None = None) -> Frames:
        [(_, frames)] = self.read([self.pick(count, span)])
        return frames

    def every_frame(self, size: tuple[int, int]) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame's start time, and the frame in RGB at this width and height."""
        with self._reading():
            for index, frame in self._from_start():
                start = self._edges[min(index, len(self._ticks) - 1)] * self._tick
                yield float(start), self._reformatter.reformat(frame, *size, format="rgb24")

    def read(self, groups: Sequence[Sequence[int]]) -> Iterator[tuple[int, Frames]]:
        """Decode groups of frames in one forward pass; yield each, with its place, when whole."""
        users = Counter(index for group in groups for index in set(group))
        waiting = sorted(range(len(groups)), key=lambda place: -max(groups[place]))
        held: dict[int, np.ndarray] = {}
        with self._reading():
            for index, frame in self._decode(sorted(users)):
                held[index] = self._as_shown(frame)
                while waiting and max(groups[waiting[-1]]) == index:
                    group = list(groups[place := waiting.pop()])
                    middles = (self._edges[group] + self._edges[np.add(group, 1)]) / 2
                    pixels = np.stack([held[i] for i in group])
                    for done in set(group):
                        users[done] -= 1
                        if not users[done]:
                            del held[done]
                    yield place, Frames(pixels, middles * float(self._tick))

    def _decode(self, wanted: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        frames, at, frame = self._from_start(), -1, None
        for index in wanted:
            key = int(self._keys[np.searchsorted(self._keys, index, side="right") - 1])
            if self._can_seek and at + SEEK_WORTH < key:
                frames = self._from_keyframe(key)
                at, frame = -1, None
            while at < index and (following := next(frames, None)):
                at, frame = following
            # The last packet or two may hold no picture; more than that is damage.
            if frame is None or index - at > 2:
                raise UnreadableVideo(self.path, f"decoding stops after {at + 1} frames")
            yield index, frame

    def _from_keyframe(self, key: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Without a good seek table FFmpeg lands late, so the keyframe before is tried too."""
        for earlier in self._keys[self._keys <= key][::-1][:SEEK_TRIES]:
            try:
                self._container.seek(int(self._ticks[earlier]), stream=self._stream)
                frames = self._numbered()
                at, frame = next(frames)
            except (av.FFmpegError, StopIteration):
                continue
            if at <= key:
                return chain([(at, frame)], frames)
        self._can_seek = False
        return self._from_start()

    def _from_start(self) -> Iterator[tuple[int, av.VideoFrame]]:
        self._container.close()
        self._open()
        yield from self._numbered()

    def _numbered(self) -> Iterator[tuple[int, av.VideoFrame]]:
        for count, frame in enumerate(self._container.decode(self._stream)):
            by_count = self._counted or frame.pts is None
            yield count if by_count else int(np.searchsorted(self._ticks, frame.pts or 0)), frame

    def _as_shown(self, frame: av.VideoFrame) -> np.ndarray:
        if self._size is None:  # fixed by the first frame, since a stream may change size
            width = frame.width * float(self._stream.sample_aspect_ratio or 1)
            scale = min(1.0, MAX_SHORT_SIDE / min(width, frame.height))
            self._size = max(round(width * scale), 1), max(round(frame.height * scale), 1)
        if self._orientation is None:
            self._orientation = orientation(frame)
        if is_hdr(frame):
            signal = self._reformatter.reformat(frame, *self._size, format="rgb48le").to_ndarray()
            rgb = tone_mapped(signal, frame.color_trc, frame.color_primaries)
        else:
            rgb = self._reformatter.reformat(frame, *self._size, format="rgb24").to_ndarray()
        return self._orientation.apply(rgb)


def _lacks_times(container: av.ContainerFormat, untimed_frames: int) -> bool:
    """A bare stream has no times, and an MPEG program stream may give them to few frames."""
    if av.format.Flags.no_timestamps in av.format.Flags(container.flags):
        return True
    return container.name == "mpeg" and untimed_frames > 2
