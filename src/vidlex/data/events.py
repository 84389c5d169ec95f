"""The times of one video's events, from JSON, a table, subtitles or plain pairs."""

import re
from pathlib import Path

from vidlex.core.errors import VidlexError, some
from vidlex.data.columns.times import read_spans, refuse_unread_times
from vidlex.data.columns.videos import read_videos, video_headings
from vidlex.data.documents import is_json, read_text, reading
from vidlex.data.headings import (
    KEY,
    may_name_videos,
    names_videos,
    squeezed,
    text_heading,
    time_heading,
)
from vidlex.data.json_rows import json_sheet
from vidlex.data.names import Videos, parse_name
from vidlex.data.sheet import Row, Sheet
from vidlex.data.tables import find_header, lines_of, read_table
from vidlex.data.values import is_time

_CLOCK = r"\d+(?::\d+){1,2}(?:[.,]\d+)?"
_CUE = re.compile(rf"\s*({_CLOCK})\s*-->\s*({_CLOCK})(?!\S)")
_EVENT_NUMBER = re.compile(r"(e|ev|evt|event|s|seg|segment|shot|scene|cue|step)?[\W_]?\d+", re.I)


def read_events(path: Path, video: Path, duration: float) -> list[tuple[float, float]]:
    """In the file's order. Where it names videos, only this video's."""
    sheet = _own_rows(_read_sheet(path), video)
    spans = read_spans(sheet)
    if not any(spans):
        refuse_unread_times(sheet, [video.name] * len(spans), always=True)
        raise VidlexError(f"{path} has no events, each with a start and an end.")
    events = []
    for (where, _), span in zip(sheet.rows, spans, strict=True):
        with reading(path, re.sub("^item", "event", where)):
            events.append(_checked(span, duration))
    return events


def _checked(span: tuple[float, float] | None, duration: float) -> tuple[float, float]:
    if span is None:
        raise ValueError("expected a start and an end")
    start, end = span
    if not 0 <= start <= end:
        raise ValueError(f"the event runs from {start:g} to {end:g} s")
    if start > duration:
        raise ValueError(f"the event starts at {start:g} s, and the video lasts {duration:g} s")
    return span


def _read_sheet(path: Path) -> Sheet:
    if is_json(path):
        return json_sheet(path, "reference")
    text = read_text(path)
    lines = lines_of(text)
    if any(map(_CUE.match, lines)):
        return Sheet(path, _cues(path, lines))
    if header := find_header(text, _is_header):
        return Sheet(path, list(read_table(path, text, header)))
    rows = [
        (f"line {number}", {"timestamp": _pair(line.strip())})
        for number, line in enumerate(lines, 1)
        if line.strip(" \t,;") and not line.startswith(("#", "WEBVTT"))
    ]
    return Sheet(path, rows)


def _is_header(cells: list[str]) -> bool:
    headings = [heading for cell in cells if (heading := time_heading(cell))]
    has_pairs = len(cells) > 1 and any(h.part == "both" and h.per_second for h in headings)
    return has_pairs or {heading.part for heading in headings} >= {"start", "end"}


def _pair(line: str) -> list[str]:
    """A comma parts the two times only where nothing else does: `0,5 2` has a decimal comma."""
    separator = r"\s*(?:[;\t]|-->)\s*|,?\s+" if re.search(r"[;\s>]", line) else ","
    return [cell.strip('"') for cell in re.split(separator, line) if cell]


def _cues(path: Path, lines: list[str]) -> list[Row]:
    """The timing lines of WebVTT or SRT. An arrow below one, or in a note, is only text."""
    rows: list[Row] = []
    in_text = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            in_text = False
        elif cue := _CUE.match(line):
            rows.append((f"line {number}", {"timestamp": list(cue.groups())}))
            in_text = True
        elif line.startswith(("NOTE", "STYLE")):
            in_text = True
        elif not in_text and re.match(r"\s*\d\S*\s*[-–—]+\s*>", line):
            raise VidlexError(f"{path}, line {number}: expected 00:00:01.000 --> 00:00:02.000.")
    return rows


def _own_rows(sheet: Sheet, video: Path) -> Sheet:
    # A link is known by its own path and by that of the file behind it.
    paths = [video.absolute().as_posix(), video.resolve().as_posix()]
    headings = video_headings(sheet)
    if not any(heading == KEY or names_videos(heading) for heading in headings):
        _refuse_unread_videos(sheet, Videos(paths))
    if not headings:
        return sheet
    names = read_videos(sheet, Videos(paths), timed=True)
    own = set().union(*(Videos([path]).match(names, sheet.path) for path in paths))
    is_label = headings[0] != KEY and not names_videos(headings[0])
    if is_label and _only_label_events(sheet.path, headings[0], names, own):
        return sheet
    if not own:
        advice = f" If {headings[0]!r} labels the events, call it 'label'." if is_label else ""
        others = some(dict.fromkeys(names))
        raise VidlexError(
            f"{sheet.path} has no events for {video.name}, only for {others}.{advice}"
        )
    if len({parse_name(name).loose[:-1] for name in own}) > 1:
        raise VidlexError(
            f"{sheet.path}: {some(sorted(own))} could each be {video}. "
            "Give every row's video with its folder."
        )
    rows = [row for row, name in zip(sheet.rows, names, strict=True) if name in own]
    return Sheet(sheet.path, rows)


def _refuse_unread_videos(sheet: Sheet, this_video: Videos) -> None:
    """Stop at a column such as `recording` that names other videos, or several."""
    for heading in sheet.headings:
        if may_name_videos(heading) or text_heading(heading) or squeezed(heading) == "label":
            continue
        values = [value for value in sheet.filled(heading) if isinstance(value, str)]
        names = [value for value in values if not is_time(value)]
        own = [name for name in names if this_video.closest(name)]
        has_files = any(parse_name(name).suffix for name in names)
        if (own or has_files) and len(own) < len(names):
            raise VidlexError(
                f"{sheet.path}: {heading!r} could name the videos. Call it 'video' or 'label'."
            )


def _only_label_events(path: Path, heading: str, names: list[str], own: set[str]) -> bool:
    """Whether a column `id` or `name` labels the events, rather than naming their videos."""
    if len(set(names)) < len(names) or any(parse_name(name).suffix for name in names):
        return False
    numbered = all(map(_EVENT_NUMBER.fullmatch, names))
    if own and numbered and len(names) > 1:
        raise VidlexError(
            f"{path}: {heading!r} could number the events or name the videos. "
            "Call it 'label' or 'video'."
        )
    return not own and (numbered or squeezed(heading) == "name")
