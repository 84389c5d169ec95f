"""A folder's features, kept in the user's cache and computed again only for files that changed."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from safetensors.numpy import load, save

from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint
from vidlex.core.progress import progress
from vidlex.video.align import side_by_side
from vidlex.video.decode import UnreadableVideo
from vidlex.video.extraction import Extractors
from vidlex.video.files import video_files

FORMAT = 1  # part of the file's name, so a new format starts a new index
MAX_VIDEOS = 200_000


class FolderIndex:
    """Each video is saved as soon as it is done. Nothing is written into the folder."""

    def __init__(self, folder: Path, extractors: Extractors) -> None:
        self.folder, self.extractors = folder, extractors
        cache = os.environ.get("VIDLEX_CACHE") or platformdirs.user_cache_dir("vidlex")
        name = fingerprint(
            FORMAT, str(folder), [extractors.key(name) for name in extractors.recipes]
        )
        self.path = Path(cache, "search", f"{name}.sqlite")
        self.rows: dict[str, np.ndarray] = {}  # by path within the folder
        self.failures: dict[str, str] = {}
        self._stamps: dict[str, str] | None = None

    def refresh(self) -> bool:
        """Catch up with the folder, and say whether anything had changed."""
        files = video_files(self.folder)
        if len(files) > MAX_VIDEOS:
            raise VidlexError(
                f"{self.folder} has {len(files):,} videos; the limit is {MAX_VIDEOS:,}."
            )
        stamps = {os.path.relpath(file, self.folder): _stamp(file) for file in files}
        if stamps == self._stamps:
            return False
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                self._update(database, stamps)
        except (sqlite3.Error, OSError) as error:
            raise VidlexError(
                f"Cannot use the index {self.path}: {error}. It is safe to delete, and "
                "VIDLEX_CACHE moves it."
            ) from None
        self._stamps = stamps
        return True

    def _update(self, database: sqlite3.Connection, stamps: Mapping[str, str]) -> None:
        database.execute("create table if not exists videos (name blob primary key, stamp, rows)")
        self.rows, self.failures = {}, {}
        for key, stamp, blob in database.execute("select * from videos").fetchall():
            if stamps.get(name := os.fsdecode(key)) == stamp:
                self.rows[name] = load(blob)["rows"]
            else:
                database.execute("delete from videos where name = ?", [key])
        for name in progress(
            [name for name in stamps if name not in self.rows], "Indexing", "video"
        ):
            try:
                streams = self.extractors(self.folder / name, list(self.extractors.recipes))
            except UnreadableVideo as error:
                self.failures[name] = error.reason
                continue
            self.rows[name] = side_by_side(list(streams.values()))
            entry: list[Any] = [os.fsencode(name), stamps[name], save({"rows": self.rows[name]})]
            database.execute("replace into videos values (?, ?, ?)", entry)
        self.rows = dict(sorted(self.rows.items()))


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError:  # a broken link; reading it will say so
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
