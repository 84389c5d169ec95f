"""A folder's features, kept in the user's cache and computed only for content that is new."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from vidlex.core.cache import user_cache
from vidlex.core.digests import Stamp, remembered_digests, stamp
from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint
from vidlex.core.progress import progress
from vidlex.video.align import side_by_side
from vidlex.video.decode import UnreadableVideo, require_file
from vidlex.video.extraction import Extractors
from vidlex.video.files import scan

MAX_VIDEOS = 200_000


class FolderIndex:
    """Each video is saved as soon as it is done. Nothing is written into the folder.

    `rows`, `failures` and `skipped` are keyed by the path within the folder.
    """

    def __init__(self, folder: Path, extractors: Extractors) -> None:
        self.folder, self.extractors = folder, extractors
        self.rows: dict[str, np.ndarray] = {}  # each video's streams, side by side
        self.failures: dict[str, str] = {}  # videos that cannot be read, and why
        self.skipped: dict[str, str] = {}  # files that were not taken for videos, and why
        self._caches = extractors.caches(user_cache() / "search" / fingerprint(str(folder)))
        self._stamps: dict[Path, Stamp | None] | None = None

    def refresh(self) -> bool:
        """Catch up with the folder, and say whether any video had changed."""
        found = scan(self.folder)
        if len(found.videos) > MAX_VIDEOS:
            raise VidlexError(
                f"{self.folder} has {len(found.videos):,} videos; the limit is {MAX_VIDEOS:,}."
            )
        self.skipped = {self._name(path): reason for path, reason in found.skipped.items()}
        stamps = {path: _stamp(path) for path in found.videos}
        if stamps == self._stamps:
            return False

        self.failures = {}
        digests = remembered_digests(path for path in found.videos if self._opens(path))
        self._compute_missing(digests)
        self._load(digests)
        self._stamps = stamps
        return True

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    def _opens(self, path: Path) -> bool:
        try:
            require_file(path)
        except UnreadableVideo as error:
            self.failures[self._name(path)] = error.reason
            return False
        return True

    def _compute_missing(self, digests: Mapping[Path, str]) -> None:
        stored = {stream: cache.stored() for stream, cache in self._caches.items()}

        def missing(path: Path) -> list[str]:
            return [stream for stream in stored if digests[path] not in stored[stream]]

        for path in progress([path for path in digests if missing(path)], "Indexing", "video"):
            if not missing(path):  # a copy of it has just been done
                continue
            try:
                computed = self.extractors(path, missing(path))
            except UnreadableVideo as error:
                self.failures[self._name(path)] = error.reason
                continue
            for stream, rows in computed.items():
                self._caches[stream].write({digests[path]: rows})
                stored[stream].add(digests[path])

    def _load(self, digests: Mapping[Path, str]) -> None:
        """Read the rows of the videos that are there, and forget those of the ones that went."""
        names = {self._name(path): digest for path, digest in digests.items()}
        wanted = {name: digest for name, digest in names.items() if name not in self.failures}
        streams = []
        for stream, cache in self._caches.items():
            cache.keep_only(names.values())
            streams.append(cache.read(wanted.values()))
            for rows in streams[-1].values():
                self.extractors.require_width(stream, rows)
        self.rows = {
            name: side_by_side([stream[digest] for stream in streams])
            for name, digest in sorted(wanted.items())
        }


def _stamp(path: Path) -> Stamp | None:
    try:
        return stamp(path.stat())
    except OSError:  # a broken link, which is named as a failure
        return None
