"""Which columns hold the times of segments."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from vidlex.core.corpus import Span
from vidlex.core.errors import VidlexError
from vidlex.data.headings import TimeHeading, squeezed, time_heading
from vidlex.data.sheet import Cells, Sheet, quoted
from vidlex.data.values import is_blank, is_time, seconds, words_of

AGREEMENT = 0.05  # seconds by which two columns for one time may differ
CLOCK_TIME = 1e8  # a larger number counts from 1970, and not from the start of a video

_TIME = r"\d[\d:.]*"
_PAIR = re.compile(rf"[\[(]?\s*({_TIME})\s*(?:-+>?|–|to|[,;\s])\s*({_TIME})\s*[\])]?")
_COUNTS = {"id", "index", "idx", "number", "num", "count", "length", "words", "score", "rating"}
_COUNTS |= {"annotator", "worker", "column", "video", "clip", "image", "width", "height"}
_ADVICE = "Give seconds under 'start' and 'end', or rename it if it holds no times of segments."


def read_spans(sheet: Sheet) -> list[Span]:
    """Each row's start and end in seconds, or None if it has none."""
    columns = _readable(sheet)
    if not columns:
        return [None] * len(sheet.rows)
    return sheet.parse(lambda cells: _span(cells, columns), sheet.cells)


def refuse_unread_times(sheet: Sheet, videos: Sequence[str], always: bool) -> None:
    """Stop at a column that looks like times, in a sheet whose times could not be read.

    Unless `always` is set, a column with only one value for each video is let pass.
    """
    for name in sheet.headings:
        heading = time_heading(name)
        if not heading or not any(map(_could_be_in_a_video, sheet.filled(name))):
            continue
        varies = _varies_within_a_video(sheet, name, videos)
        if heading.part != "both" or _holds_pairs(sheet, name):
            stop = varies or always
        else:  # `timestamp` may give moments, but `annotation_time` does not
            stop = varies and heading.per_second is not None
        if stop:
            raise VidlexError(
                f"{sheet.path}: {name!r} gives no start and end in seconds. {_ADVICE}"
            )
    for first, second in pairwise(sheet.headings):
        if _could_be_start_and_end(sheet, first, second, videos):
            raise VidlexError(
                f"{sheet.path}: {quoted([first, second])} could be the times of segments. "
                "Call them 'start' and 'end', or remove them."
            )


def _varies_within_a_video(sheet: Sheet, name: str, videos: Sequence[str]) -> bool:
    return len(set(zip(videos, map(str, sheet.column(name)), strict=True))) > len(set(videos))


def _could_be_start_and_end(sheet: Sheet, first: str, second: str, videos: Sequence[str]) -> bool:
    """Whether two columns under unknown headings, such as `in` and `out`, behave like times."""
    if _COUNTS & set(words_of(f"{first} {second}")):
        return False
    try:
        rising = all(seconds(row.get(first)) < seconds(row.get(second)) for row in sheet.cells)
    except ValueError:
        return False
    return rising and all(_varies_within_a_video(sheet, name, videos) for name in (first, second))


def _could_be_in_a_video(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_time, value))
    if is_time(value):
        return not str(value).replace(".", "", 1).isdigit() or float(value) < CLOCK_TIME
    return _PAIR.fullmatch(str(value)) is not None


def _readable(sheet: Sheet) -> dict[str, TimeHeading]:
    """The columns in a known unit, if together they give starts and ends."""
    columns = {}
    for name in sheet.headings:
        heading = time_heading(name)
        if not heading or not heading.per_second:
            continue
        if heading.part == "both":
            holds_times = _holds_pairs(sheet, name)
        else:
            # `from` and `to` may hold places, but a word under `start` is a mistake to report.
            is_plain = squeezed(name).startswith(("start", "end"))
            holds_times = is_plain or any(map(_could_be_in_a_video, sheet.filled(name)))
        if holds_times:
            columns[name] = heading
    parts = {heading.part for heading in columns.values()}
    if parts >= {"start", "end"}:
        return columns
    return {name: heading for name, heading in columns.items() if heading.part == "both"}


def _holds_pairs(sheet: Sheet, name: str) -> bool:
    return any(
        isinstance(value, list) or (not is_time(value) and _PAIR.fullmatch(str(value)))
        for value in sheet.filled(name)
    )


def _span(cells: Cells, columns: dict[str, TimeHeading]) -> Span:
    starts, ends = {}, {}
    for name, (part, per_second) in columns.items():
        if is_blank(value := cells.get(name)):
            continue
        if part == "both":
            starts[name], ends[name] = (_in_seconds(time, per_second) for time in _pair(value))
        elif part == "start":
            starts[name] = _in_seconds(value, per_second)
        else:
            ends[name] = _in_seconds(value, per_second)
    if not starts and not ends:
        return None
    if not starts or not ends:
        raise ValueError("give both start and end, or neither")
    return _agreed(starts), _agreed(ends)


def _pair(value: Any) -> Sequence[Any]:
    if isinstance(value, list) and len(value) == 2:
        return value
    if isinstance(value, str) and (match := _PAIR.fullmatch(value)):
        return match.groups()
    raise ValueError("expected a start and an end")


def _in_seconds(value: Any, per_second: int | None) -> float:
    is_clock = ":" in str(value)
    return seconds(value) / (1 if is_clock else per_second or 1)


def _agreed(times: dict[str, float]) -> float:
    first, *others = times.values()
    if not all(math.isclose(first, other, abs_tol=AGREEMENT) for other in others):
        raise ValueError(f"{quoted(list(times))} give different times. Remove or rename one.")
    return first
