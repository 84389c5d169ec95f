"""Telling a cut-off file from a whole one.

FFmpeg plays a truncated video as a shorter one, and frame counts and durations in headers are too
often wrong to catch that. The byte lengths that containers declare are reliable.
"""

from pathlib import Path
from typing import BinaryIO

_MATROSKA, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"


def is_truncated(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        if head.startswith(b"RIFF"):
            declared = int.from_bytes(head[4:], "little")
            return declared != 0xFFFFFFFF and declared > size  # all ones: written to a pipe
        if head.startswith(_MATROSKA):
            return _matroska_end(file) > size
        if head.startswith(b"GIF8"):
            file.seek(max(size - 4096, 0))
            return not file.read().rstrip(b"\0\r\n ").endswith(b"\0;")
        return head[4:] in (b"ftyp", b"moov", b"mdat", b"wide") and _boxes_end(file, size) > size


def _boxes_end(file: BinaryIO, size: int) -> int:
    """Where the top-level boxes of an MP4 or QuickTime file end."""
    end = 0
    while end + 8 <= size:
        file.seek(end)
        head = file.read(16)
        length = int.from_bytes(head[:4])
        length = int.from_bytes(head[8:]) if length == 1 else length
        if length < 8 or not head[4:8].isalpha():  # "to the end", or a camera's own trailer
            break
        end += length
    return end


def _matroska_end(file: BinaryIO) -> int:
    file.seek(len(_MATROSKA))
    file.seek(_element_length(file), 1)
    return _element_length(file) + file.tell() if file.read(4) == _SEGMENT else 0


def _element_length(file: BinaryIO) -> int:
    """An EBML length: leading zero bits count the further bytes. Unknown, as when live, is 0."""
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(first + file.read(width - 1)) & unknown
    return 0 if length == unknown else length
