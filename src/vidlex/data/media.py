"""Finding the video file that a caption file means."""

import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath

from vidlex.core.errors import VidlexError, some
from vidlex.video.files import video_files, without_suffix


class MediaIndex:
    """Looks a video up by its path, or any tail of it, with or without the suffix."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = [path.relative_to(folder).as_posix() for path in video_files(folder)]
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._any_case: dict[str, list[str]] = defaultdict(list)
        for file in self.files:
            # macOS stores accents decomposed, and spreadsheets compose them.
            for tail in _tails(unicodedata.normalize("NFC", file)):
                for key in (tail, without_suffix(tail)):
                    self._exact[key].append(file)
                    self._any_case[key.casefold()].append(file)

    def find(self, name: str) -> str | None:
        for tail in _tails(name.replace("\\", "/")):
            matches = self._exact.get(tail) or self._any_case.get(tail.casefold(), [])
            # A longer name than the file's own path may be an absolute one. It must then hold the
            # whole of that path, or cats/1.mp4 would find dogs/1.mp4.
            whole = [m for m in matches if m.count("/") == tail.count("/")]
            matches = whole or (matches if tail == name.replace("\\", "/") else [])
            if len(matches) > 1:
                raise VidlexError(f"{self.folder}: {name!r} could be {some(matches)}.")
            if matches:
                return matches[0]
        return None


def _tails(path: str) -> list[str]:
    parts = PurePosixPath(path).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]
