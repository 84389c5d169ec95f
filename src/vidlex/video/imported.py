"""Features that the user already has: HDF5 keyed by video id, or a folder of .npy files."""

import unicodedata
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from vidlex.core.errors import VidlexError
from vidlex.video.suffixes import without_suffix


class ImportedFeatures:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: Any = None
        if path.is_dir():
            entries = {p.stem: str(p) for p in path.glob("*.npy", case_sensitive=False)}
        else:
            try:
                self._file = h5py.File(path, "r", locking=False)
            except OSError:
                raise VidlexError(f"{path} is no HDF5 file or folder of .npy files.") from None
            entries = {key: key for key in self._file}
        self._entries = {
            without_suffix(unicodedata.normalize("NFC", key)): entry
            for key, entry in entries.items()
        }

    def __contains__(self, video: str) -> bool:
        return video in self._entries

    def __getitem__(self, video: str) -> np.ndarray:
        """A video's (rows, width) in float16. A single vector counts as one row."""
        entry, where = self._entries[video], f"{self.path.name}: {video}"
        try:
            array = self._file[entry][()] if self._file else np.load(entry, allow_pickle=False)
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
