"""Writing our own files whole, reading them back, and fingerprinting content."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError

SOURCES = Path(__file__).parents[2]  # the folder that holds the running vidlex package

type Migration = Callable[[dict[str, Any]], dict[str, Any]]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` on success, so a kill leaves no half file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=indent, allow_nan=False) + "\n")


def write_versioned(path: Path, version: int, fields: dict[str, Any]) -> None:
    write_json(path, {"format": version, **fields})


def read_versioned(
    path: Path, version: int, migrations: Mapping[int, Migration] | None = None
) -> dict[str, Any]:
    """Read a file from `write_versioned`. `migrations[n]` turns format n into format n + 1."""
    try:
        fields: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        found = fields.pop("format")
        while migrations and found in migrations:
            fields, found = migrations[found](fields), found + 1
    except FileNotFoundError:
        raise VidlexError(f"{path} does not exist; `dvc repro` makes it.") from None
    except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
        raise VidlexError(f"{path} is damaged or was not written by vidlex: {error}") from None
    if found != version:
        raise VidlexError(
            f"{path} has format {found}, and this vidlex reads {version}. Upgrade it."
        )
    return fields


def fingerprint(*values: Any) -> str:
    """A short digest of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
