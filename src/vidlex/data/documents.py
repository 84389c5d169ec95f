"""Users' text and JSON files, loose or inside a zip."""

import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError, some

MAX_BYTES = 500_000_000


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, or of the one JSON file in a zip. Line ends are left alone."""
    try:
        content = _zipped_json(path) if path.suffix.lower() == ".zip" else _loose(path)
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise VidlexError(
            f'{path}, line {line}: not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None
    except (OSError, zipfile.BadZipFile) as error:
        raise VidlexError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if "\0" in text:
        raise VidlexError(f"{path} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    if not text.strip():
        raise VidlexError(f"{path} is empty.")
    return text


def _loose(path: Path) -> bytes:
    _check_size(path, path.stat().st_size)
    return path.read_bytes()


def _zipped_json(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith(".json") and "__MACOSX" not in member.filename
        ]
        if len(members) != 1:
            raise VidlexError(f"{path} holds {len(members)} JSON files, not one. Unpack it.")
        _check_size(path, members[0].file_size)
        return archive.read(members[0])


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise VidlexError(f"{path} holds {size:,} bytes of text; the limit is {MAX_BYTES:,}.")


def is_json(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".zip")


def read_json(path: Path) -> Any:
    """Parse JSON or JSON Lines, refusing a repeated key, which would silently drop an item."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(merged := dict(pairs)) < len(pairs):
            repeated = (key for key, n in Counter(key for key, _ in pairs).items() if n > 1)
            raise VidlexError(f"{path}: repeated key {some(repeated)}.")
        return merged

    # Not strict, so that a raw tab or line break inside a caption is accepted.
    parse = json.JSONDecoder(object_pairs_hook=unique, strict=False).decode
    text, where = read_text(path), f"{path}"
    try:
        if path.suffix.lower() != ".jsonl":
            return parse(text)
        records = []
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            where = f"{path}, line {number}"
            if line.strip():
                records.append(parse(line))
        return records
    except (ValueError, RecursionError) as error:
        raise VidlexError(f"{where}: not valid JSON: {error}") from None


@contextmanager
def reading(path: Path, item: object) -> Iterator[None]:
    """Turn a missing field or a wrong type inside the block into an error that names the item."""
    try:
        yield
    except KeyError as error:
        raise VidlexError(f"{path}, {item}: {error} is missing.") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise VidlexError(f"{path}, {item}: {error}") from None


def files_in(folder: Path, *patterns: str) -> list[Path]:
    """Matches in any letter case, in the folder or else one level down, without hidden files."""
    for depth in ("", "*/"):
        found = {
            path
            for pattern in patterns
            for path in folder.glob(depth + pattern, case_sensitive=False)
            if not path.name.startswith((".", "~$")) and path.is_file()
        }
        if found:
            return sorted(found)
    return []
