"""Results of slow work, kept on disk by key, so that a kill loses only what was in hand."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import batched
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy

from vidlex.core.errors import VidlexError

KEYS_IN_A_QUERY = 900  # older builds of SQLite take no more than 999
WAIT_FOR_OTHERS = 600  # seconds, while another process writes

type Arrays = dict[str, np.ndarray]


class UnusableCache(VidlexError):
    """The cache's file is damaged, or cannot be written."""


def user_cache() -> Path:
    """The folder for what belongs to no project."""
    return Path(os.environ.get("VIDLEX_CACHE") or platformdirs.user_cache_dir("vidlex"))


class Cache:
    """Named arrays for each key, in one SQLite file that several processes may share.

    All that a value depends on must be in its key or in the file's name.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def __contains__(self, key: str) -> bool:
        with self._database() as database:
            return bool(database.execute("select 1 from entries where key = ?", [key]).fetchone())

    def stored(self) -> set[str]:
        """The keys that have a value."""
        with self._database() as database:
            return {key for (key,) in database.execute("select key from entries")}

    def read(self, keys: Iterable[str]) -> dict[str, Arrays]:
        """The values of those keys that have one."""
        found = {}
        with self._database() as database:
            for batch in batched(keys, KEYS_IN_A_QUERY):
                marks = ", ".join("?" * len(batch))
                query = f"select key, value from entries where key in ({marks})"
                for key, value in database.execute(query, batch):
                    found[key] = dict(sorted(safetensors.numpy.load(value).items()))
        return found

    def write(self, values: Mapping[str, Arrays]) -> None:
        if not values:
            return
        with self._database() as database:
            entries = ((key, _as_bytes(arrays)) for key, arrays in values.items())
            database.executemany("replace into entries values (?, ?)", entries)

    def keep_only(self, keys: Collection[str]) -> None:
        unwanted = [(key,) for key in self.stored().difference(keys)]
        with self._database() as database:
            database.executemany("delete from entries where key = ?", unwanted)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=WAIT_FOR_OTHERS)) as database, database:
                database.execute("create table if not exists entries (key text primary key, value)")
                yield database
        except (sqlite3.Error, OSError, safetensors.SafetensorError) as error:
            raise UnusableCache(
                f"Cannot use the cache {self.path}: {error}. It is safe to delete."
            ) from None


class OptionalCache(Cache):
    """For work that can be done without one: a file that cannot be used acts as an empty cache."""

    def read(self, keys: Iterable[str]) -> dict[str, Arrays]:
        try:
            return super().read(keys)
        except UnusableCache:
            return {}

    def write(self, values: Mapping[str, Arrays]) -> None:
        with suppress(UnusableCache):
            super().write(values)


def _as_bytes(arrays: Arrays) -> bytes:
    return safetensors.numpy.save({name: np.ascontiguousarray(a) for name, a in arrays.items()})
