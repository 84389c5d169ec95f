"""The times of one video's events, from JSON, a table, subtitles or plain pairs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError, some
from vidlex.data.documents import is_json, read_json, read_text, reading
from vidlex.data.records import COLUMNS, seconds
from vidlex.data.tables import find_header, lines_of, match_headings, read_table
from vidlex.video.files import without_suffix

_TIMES = ("start", "end")
# Here a column called id or name labels the events.
_COLUMNS = {name: COLUMNS[name] for name in _TIMES}
_COLUMNS["video"] = tuple(word for word in COLUMNS["video"] if word not in ("id", "name"))
_LISTS = ("timestamps", "events", "segments", "annotations", "results", "database")


def read_events(path: Path, video: Path, duration: float) -> list[tuple[float, float]]:
    """In the file's order. Where it has several videos, those of the one with this name."""
    spans = []
    rows = _json_rows(path, read_json(path), video) if is_json(path) else _text_rows(path, video)
    for where, pair in rows:
        with reading(path, where):
            if not isinstance(pair, list) or len(pair) != 2:
                raise ValueError("expected a start and an end")
            start, end = map(seconds, pair)
            if not 0 <= start <= end:
                raise ValueError(f"the event runs from {start:g} to {end:g} s")
            if start > duration:
                raise ValueError(
                    f"the event starts at {start:g} s, and the video lasts {duration:g} s"
                )
        spans.append((start, end))
    if not spans:
        raise VidlexError(f"{path} has no events.")
    return spans


def _own_name(path: Path, names: list[str], video: Path) -> str:
    def plain(name: str) -> str:
        return without_suffix(re.split(r"[\\/]", name)[-1]).removeprefix("v_")

    for same in (str, str.casefold):
        if found := [name for name in names if same(plain(name)) == same(plain(video.name))]:
            return found[0]
    raise VidlexError(f"{path} has no events for {video.stem}, only for {some(names)}.")


def _json_rows(path: Path, document: Any, video: Path) -> Iterator[tuple[str, Any]]:
    while isinstance(document, dict):
        parts = {key.lower(): value for key, value in document.items()}
        name = next((name for name in _LISTS if name in parts), None)
        document = parts[name] if name else document[_own_name(path, list(document), video)]
    if not isinstance(document, list):
        raise VidlexError(f"{path}: expected a list of events, each a start and an end.")
    rows = []
    for number, item in enumerate(document, 1):
        fields = {"pair": item}
        if isinstance(item, dict):
            columns = _COLUMNS | {"pair": ("timestamp", "segment")}
            values = list(item.values())
            fields = {name: values[n] for name, n in match_headings(list(item), columns).items()}
        rows.append((f"event {number}", fields))
    yield from _own_rows(path, rows, video)


def _own_rows(path: Path, rows: list[tuple[str, dict]], video: Path) -> Iterator[tuple[str, Any]]:
    names = list(dict.fromkeys(str(fields["video"]) for _, fields in rows if "video" in fields))
    own = _own_name(path, names, video) if len(names) > 1 else None
    for where, fields in rows:
        if own is None or str(fields.get("video")) == own:
            yield where, fields.get("pair", [fields[name] for name in _TIMES if name in fields])


def _text_rows(path: Path, video: Path) -> Iterator[tuple[str, Any]]:
    text = read_text(path)
    if find_header(text, _COLUMNS, _TIMES):
        table = read_table(path, text, _COLUMNS, _TIMES)
        yield from _own_rows(path, [(f"line {line}", fields) for line, fields in table], video)
        return
    subtitles = "-->" in text
    for number, line in enumerate(lines_of(text), 1):
        if subtitles and (cue := re.match(r"\s*(\S+)\s+-->\s+(\S+)", line)):
            yield f"line {number}", list(cue.groups())
        elif not subtitles and line.strip(" \t,;") and not line.startswith("#"):
            cells = re.split(
                r"\s*[;\t]\s*|,?\s+" if re.search(r"[;\s]", line.strip()) else ",", line.strip()
            )
            yield f"line {number}", [cell.strip('"') for cell in cells if cell]
