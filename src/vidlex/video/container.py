"""Telling a half-downloaded file from a whole one.

FFmpeg plays such a file as a shorter video, and frame counts and durations in headers are too often
wrong to catch that. A container's own structure is reliable: the byte lengths that it declares, and
the places where a header must stand. Zeros alone prove nothing, as silence is zeros.
"""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

CUT_SHORT = "the file is cut short: it is damaged, or its download did not finish"
ZEROS = "part of the file is only zeros: it is damaged, or its download did not finish"

RUN = 512  # bytes of zeros that call for a closer look
PROBES = 64  # places where such a run is looked for, besides the end
TAIL = 1 << 17  # bytes that hold at least one whole page or pack
LONGEST_PACKET = 66_000  # bytes of sound in MPEG, Ogg and FLV, so no silence is longer


class _Bytes:
    """A file, read by offset."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = file.seek(0, 2)
        step = max(self.size // PROBES, 8 * RUN)
        probes = [*range(step, self.size - RUN, step), max(self.size - RUN, 0)]
        self.zero_runs = [start for start in probes if self.is_zero(start, RUN)]

    def read(self, start: int, count: int) -> bytes:
        self._file.seek(min(max(start, 0), self.size))
        return self._file.read(count)

    def little_endian(self, start: int, count: int) -> int:
        return int.from_bytes(self.read(start, count), "little")

    def is_zero(self, start: int, count: int) -> bool:
        return not self.read(start, count).strip(b"\0")

    def has_zeros_in(self, start: int, end: int) -> bool:
        return any(start < run + RUN and run < end for run in self.zero_runs)

    def has_run_of(self, count: int) -> bool:
        return any(self.is_zero(run, count) for run in self.zero_runs if run + count <= self.size)

    def ends_in_zeros(self, count: int) -> bool:
        return self.is_zero(self.size - count, count)


def damage(path: Path) -> str | None:
    """Why the file is not whole, where its container can tell."""
    with path.open("rb") as opened:
        file = _Bytes(opened)
        for offset, signature, check in _CHECKS:
            if file.read(offset, len(signature)) == signature:
                return check(file)
        for first, length in _TRANSPORT_PACKETS:
            if all(file.read(first + n * length, 1) == _SYNC for n in range(3)):
                return _transport_stream(file, length)
        return ZEROS if file.ends_in_zeros(RUN) else None


def _mp4(file: _Bytes) -> str | None:
    """Also QuickTime and 3GP. Zeros in place of frames show when the packets are read."""
    at = 0
    boxes: list[bytes] = []
    while at + 8 <= file.size:
        head = file.read(at, 16)
        length, name = int.from_bytes(head[:4]), head[4:8]
        length = int.from_bytes(head[8:]) if length == 1 else length
        if not any(head):
            finished = b"mfra" in boxes if b"moof" in boxes else {b"moov", b"mdat"} <= set(boxes)
            return None if finished else ZEROS
        if length < 8 or not name.isalpha():  # "to the end", or a camera's own trailer
            return None
        boxes.append(name)
        at += length
    return CUT_SHORT if at > file.size else None


def _avi(file: _Bytes) -> str | None:
    unknown = 0xFFFFFFFF  # the length in a file that was written to a pipe
    at = riff_end = 0
    while at + 8 <= file.size:
        name, length = file.read(at, 4), file.little_endian(at + 4, 4)
        end = at + 8 + length
        if name == b"RIFF":  # a long file has several
            riff_end = file.size if length == unknown else end
        if at >= riff_end:
            return None
        if file.is_zero(at, 32):
            return ZEROS
        if not name.replace(b" ", b"").isalnum():
            return None
        if end > file.size and length != unknown:
            return CUT_SHORT
        look_inside = name == b"LIST" and (length == unknown or file.has_zeros_in(at, end))
        at = at + 12 if name == b"RIFF" or look_inside else end + length % 2
    return None


def _matroska(file: _Bytes) -> str | None:
    """Also WebM. In a live recording, the segment and its clusters have no known length."""
    segment, cluster = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
    at, segment_end = 0, file.size
    while at < segment_end:
        head = file.read(at, 12)
        if not any(head):
            return ZEROS
        name = head[: _number_width(head)]
        width = _number_width(head[len(name) :])
        if len(name) > 4 or width > 8:
            return None
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(head[len(name) : len(name) + width]) & unknown
        body = at + len(name) + width
        if length == unknown:
            at = body
            continue
        end = body + length
        if end > file.size:
            return CUT_SHORT
        if name == segment:
            segment_end = end
        look_inside = name == segment or (name == cluster and file.has_zeros_in(at, end))
        at = body if look_inside else end
    return None


def _number_width(data: bytes) -> int:
    """The leading zero bits of one of Matroska's numbers count its further bytes."""
    return 9 - int.from_bytes(data[:1]).bit_length()


def _gif(file: _Bytes) -> str | None:
    tail = file.read(file.size - 4096, 4096)
    if tail.rstrip(b"\0\r\n ").endswith(b"\0;"):
        return None
    return ZEROS if file.ends_in_zeros(RUN) else CUT_SHORT


def _transport_stream(file: _Bytes, packet_length: int) -> str | None:
    """Packets have one length and are never all zeros."""
    if file.zero_runs:
        return ZEROS
    return CUT_SHORT if file.size % packet_length else None


def _program_stream(file: _Bytes) -> str | None:
    """Each packet gives its length."""
    # A Video CD may end in one empty sector.
    if file.ends_in_zeros(4096) or file.has_run_of(LONGEST_PACKET):
        return ZEROS
    tail = file.read(file.size - TAIL, TAIL)
    at = tail.rfind(_PACK)
    if at < 0 or at + 14 > len(tail):
        return None
    is_mpeg2 = tail[at + 4] >> 6 == 1
    at += 14 + (tail[at + 13] & 7) if is_mpeg2 else 12
    while tail.startswith(b"\0\0\1", at) and tail[at + 3 : at + 4] > _PACK[3:]:
        at += 6 + int.from_bytes(tail[at + 4 : at + 6])
    return CUT_SHORT if at > len(tail) else None


def _asf(file: _Bytes) -> str | None:
    """Windows Media. Its packets are padded with zeros, but none is all zeros."""
    properties = file.read(0, TAIL).find(bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365"))
    if properties < 0:
        return None
    is_broadcast = file.little_endian(properties + 88, 4) & 1
    if not is_broadcast and file.little_endian(properties + 40, 8) > file.size:
        return CUT_SHORT
    packet_length = min(max(file.little_endian(properties + 96, 4), RUN), file.size)
    has_gap = file.has_run_of(max(packet_length, LONGEST_PACKET))  # the header has padding too
    return ZEROS if has_gap or file.ends_in_zeros(packet_length) else None


def _ogg(file: _Bytes) -> str | None:
    """The last page is marked as such."""
    if file.ends_in_zeros(RUN) or file.has_run_of(LONGEST_PACKET):
        return ZEROS
    tail = file.read(file.size - TAIL, TAIL)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27 or not page[5] & 4:
        return CUT_SHORT
    lengths = page[27 : 27 + page[26]]
    return CUT_SHORT if 27 + page[26] + sum(lengths) > len(page) else None


def _mxf(file: _Bytes) -> str | None:
    """The header says where the footer is, unless the file was written to a pipe."""
    first = file.little_endian(16, 1)
    body = 17 + (first & 0x7F if first & 0x80 else 0)
    footer = int.from_bytes(file.read(body + 24, 8))
    if footer >= file.size:
        return CUT_SHORT
    return ZEROS if file.is_zero(footer or file.size - RUN, RUN) else None


def _flv(file: _Bytes) -> str | None:
    """The header gives the file's size, unless it was recorded live."""
    head = file.read(0, 4096)
    _, found, rest = head.partition(b"\0\x08filesize\0")
    if found and len(rest) >= 8 and struct.unpack(">d", rest[:8])[0] > file.size:
        return CUT_SHORT
    return ZEROS if file.ends_in_zeros(RUN) or file.has_run_of(LONGEST_PACKET) else None


def _dv(file: _Bytes) -> str | None:
    """Frames have one length for NTSC and one for PAL, or a multiple at higher quality."""
    if file.size % 120_000 and file.size % 144_000:
        return CUT_SHORT
    return ZEROS if file.zero_runs else None


_PACK, _SYNC = b"\0\0\1\xba", b"\x47"
_TRANSPORT_PACKETS = ((0, 188), (4, 192), (0, 204))  # where the sync byte is, and the length
_CHECKS: list[tuple[int, bytes, Callable[[_Bytes], str | None]]] = [
    *((4, box, _mp4) for box in (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")),
    (0, b"RIFF", _avi),
    (0, b"\x1a\x45\xdf\xa3", _matroska),
    (0, b"GIF8", _gif),
    (0, _PACK, _program_stream),
    (0, b"\x30\x26\xb2\x75", _asf),
    (0, b"OggS", _ogg),
    (0, b"\x06\x0e\x2b\x34\x02\x05\x01\x01", _mxf),
    (0, b"\x1f\x07\x00", _dv),
    (0, b"FLV\x01", _flv),
    (0, b"\xb7\xd8\x00\x20", lambda _: None),  # Windows TV, which ends in zeros when whole
]
