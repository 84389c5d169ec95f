"""Which files in a folder are videos, and which were passed over."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from vidlex.video.suffixes import NOT_VIDEO, OFTEN_VIDEO, PLAYLIST, VIDEO, without_suffix

__all__ = ["Scan", "scan", "video_files", "without_suffix"]

HEAD = 1024  # bytes that tell text from other files
_A_PLAYLIST = "a playlist, which only names other files or addresses"
_PLAYLIST_STARTS = (b"#EXTM3U", b"ffconcat")
_TEXT_VIDEO_START = b"YUV4MPEG"  # raw pixels can pass for text
_OTHER_STARTS = (  # pictures, arrays, archives and programs
    *(b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1", b"\x89PNG", b"%PDF"),
    *(b"\x93NUMPY", b"\x89HDF", b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    *(b"PK\x03\x04", b"\x1f\x8b", b"\x7fELF", b"SQLite"),
)
_CONTROL_BYTES = bytes(range(8))


@dataclass
class Scan:
    videos: list[Path] = field(default_factory=list)  # sorted
    skipped: dict[Path, str] = field(default_factory=dict)  # what may have been meant as one: why


def scan(folder: Path) -> Scan:
    """Look through the folder at any depth, following links, but not into hidden folders.

    A file with a video's suffix is listed unopened, and reading it tells whether it is damaged.
    Tables, subtitles, features, pictures and the like are passed over. The rest go by content.
    """
    found = Scan()
    for entry, suffix in _candidates(folder, frozenset(), found):
        path = Path(entry.path)
        if entry.name.startswith("."):
            if suffix in VIDEO and not entry.name.startswith("._"):  # macOS's notes on a file
                found.skipped[path] = "a hidden file"
        elif suffix in VIDEO:
            found.videos.append(path)
        elif suffix in PLAYLIST:
            found.skipped[path] = _A_PLAYLIST
        else:
            _sort_by_content(path, suffix, found)
    return Scan(sorted(found.videos), dict(sorted(found.skipped.items())))


def video_files(folder: Path) -> list[Path]:
    return scan(folder).videos


def _candidates(
    folder: Path, above: frozenset[Path], found: Scan
) -> Iterator[tuple[os.DirEntry[str], str]]:
    """The files that could be videos, each with its suffix in lower case."""
    if (real := folder.resolve()) in above:  # a link that leads in a circle
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        found.skipped[folder] = f"the folder cannot be read ({error.strerror})"
        return
    for entry in entries:
        if _is_folder(entry):
            if not entry.name.startswith("."):
                yield from _candidates(Path(entry.path), above | {real}, found)
            continue
        _, dot, ending = entry.name.rpartition(".")
        suffix = f".{ending.lower()}" if dot else ""
        if suffix not in NOT_VIDEO:
            yield entry, suffix


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _sort_by_content(path: Path, suffix: str, found: Scan) -> None:
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, where reading would wait
            return
        with path.open("rb") as file:
            head = file.read(HEAD)
    except OSError as error:
        found.skipped[path] = f"the file cannot be read ({error.strerror})"
        return
    if head.startswith(_PLAYLIST_STARTS):
        found.skipped[path] = _A_PLAYLIST
    elif not head:
        if suffix in OFTEN_VIDEO:
            found.skipped[path] = "the file is empty"
    elif not head.startswith(_OTHER_STARTS) and not _is_text(head):
        if reason := _why_no_video(path):
            found.skipped[path] = reason
        else:
            found.videos.append(path)


def _is_text(head: bytes) -> bool:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16
        return True
    return head.translate(None, _CONTROL_BYTES) == head and not head.startswith(_TEXT_VIDEO_START)


def _why_no_video(path: Path) -> str | None:
    import av  # most folders can be listed without it

    from vidlex.video.formats import NO_VIDEO_STREAM, open_container, video_stream

    try:
        with open_container(path) as container:
            return None if video_stream(container) else NO_VIDEO_STREAM
    except (av.FFmpegError, OSError):
        return "FFmpeg does not read it as a video"
