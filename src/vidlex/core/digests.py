"""Digests of files' content, read again only when a file may have changed."""

import os
from collections.abc import Iterable
from itertools import batched
from pathlib import Path
from time import time_ns

import numpy as np

from vidlex.core.cache import Cache, OptionalCache, user_cache
from vidlex.core.errors import VidlexError
from vidlex.core.files import file_digest, fingerprint

FILES_AT_ONCE = 500  # the most that a kill can lose
# File times are coarse: a file this fresh could be written again without a change in its stamp.
FRESH_NANOSECONDS = 2 * 10**9

type Stamp = tuple[int, int, int, int]


def stamp(status: os.stat_result) -> Stamp:
    """What changes when a file is written, replaced or renamed, even if its date is put back."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def remembered_digests(paths: Iterable[Path], cache: Path | None = None) -> dict[Path, str]:
    """Each file's `file_digest`, remembered in the folder `cache`, by default the user's.

    Links are followed. If the cache cannot be used, every file is read.
    """
    memory = OptionalCache((cache or user_cache()) / "digests.sqlite")
    digests: dict[Path, str] = {}
    for batch in batched(paths, FILES_AT_ONCE):
        try:
            digests |= _digests(batch, memory)
        except OSError as error:
            raise VidlexError(f"Cannot read {error.filename}: {error.strerror}") from None
    return digests


def _digests(paths: Iterable[Path], memory: Cache) -> dict[Path, str]:
    settled = time_ns() - FRESH_NANOSECONDS
    statuses = {path: path.stat() for path in paths}
    keys = {path: fingerprint(str(path.absolute()), stamp(s)) for path, s in statuses.items()}
    known = memory.read(keys.values())

    digests, new = {}, {}
    for path, key in keys.items():
        if key in known:
            digests[path] = known[key]["digest"].tobytes().hex()
            continue
        digests[path] = file_digest(path)
        if statuses[path].st_ctime_ns < settled:
            new[key] = {"digest": np.frombuffer(bytes.fromhex(digests[path]), np.uint8)}
    memory.write(new)
    return digests
