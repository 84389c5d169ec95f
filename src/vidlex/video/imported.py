"""Features that the user already has: HDF5 keyed by video id, or a folder of .npy files."""

import unicodedata
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from vidlex.core.errors import VidlexError
from vidlex.video.suffixes import without_suffix


class AmbiguousKey(VidlexError):
    """Several arrays could be one video's."""


class ImportedFeatures:
    """An array's key is its video's id, which may be followed by a video's suffix."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: Any = None
        if path.is_dir():
            keys = {file.name: file.stem for file in path.glob("*.npy", case_sensitive=False)}
        else:
            try:
                self._file = h5py.File(path, "r", locking=False)
            except OSError:
                raise VidlexError(f"{path} is no HDF5 file or folder of .npy files.") from None
            keys = {key: key for key in self._file}
        self._entries: dict[str, list[str]] = {}  # for each id, the arrays that it could mean
        for entry, key in sorted(keys.items()):
            composed = unicodedata.normalize("NFC", key)
            for video in {composed, without_suffix(composed)}:
                self._entries.setdefault(video, []).append(entry)

    def __contains__(self, video: str) -> bool:
        return video in self._entries

    def __getitem__(self, video: str) -> np.ndarray:
        """A video's (rows, width) in float16. A single vector counts as one row."""
        entry, *rivals = self._entries[video]
        if rivals:
            names = " or ".join(map(repr, self._entries[video]))
            raise AmbiguousKey(
                f"{self.path.name}: the features of {video} could be {names}. Remove or rename all "
                "but one."
            )
        where = f"{self.path.name}: {video}"
        try:
            if self._file:
                array = self._file[entry][()]
            else:
                array = np.load(self.path / entry, allow_pickle=False)
            rows = np.atleast_2d(array)
        except (OSError, ValueError, TypeError, EOFError, KeyError):
            raise VidlexError(f"{where} is not a plain array of numbers") from None
        if rows.dtype.kind not in "fiu" or rows.ndim != 2 or not rows.size or not np.ndim(array):
            raise VidlexError(
                f"{where} is {rows.dtype} {np.shape(array)}, not (rows, width) numbers"
            )
        if not np.abs(rows).max() <= np.finfo(np.float16).max:
            raise VidlexError(f"{where} has values that are not finite, or too large for float16")
        return rows.astype(np.float16)
