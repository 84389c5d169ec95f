"""Delimited text as spreadsheets and scripts save it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from vidlex.core.errors import VidlexError
from vidlex.data.headings import may_name_videos, text_heading, time_heading
from vidlex.data.sheet import Row

HEADER_WITHIN = 50  # lines

type Header = tuple[int, str]
"""The index of its line, and the delimiter."""


def lines_of(text: str) -> list[str]:
    """Split at the file's own line end alone, so that a stray one inside a caption stays there."""
    return [line.rstrip("\r") for line in text.split("\n" if "\n" in text.rstrip() else "\r")]


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first line whose cells pass the test. Any lines above it are a title."""
    for index, line in enumerate(lines_of(text[:100_000])[:HEADER_WITHIN]):
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            if is_header(line.split(delimiter)):
                return index, delimiter
    return None


def read_table(path: Path, text: str, header: Header) -> Iterator[Row]:
    """Every row that is not empty. A column without a heading is called `column 3`."""
    skipped, delimiter = header
    rows = _rows(path, lines_of(text), skipped, delimiter)
    _, first = next(rows)
    width = max(n for n, heading in enumerate(first, 1) if heading.strip())
    headings = [heading.strip() or f"column {n}" for n, heading in enumerate(first[:width], 1)]
    _refuse_twins(f"{path}, line {skipped + 1}", headings)
    # A row may stop early, but not before its video and its first caption.
    needed = max(
        next((n for n, heading in enumerate(headings, 1) if means(heading)), 0)
        for means in (may_name_videos, text_heading)
    )
    for line, cells in rows:
        if cells == first or not "".join(cells).strip():
            continue
        if len(cells) < needed or "".join(cells[width:]).strip():
            raise VidlexError(
                f"{path}, line {line}: {len(cells)} cells under {width} headings. "
                f"A caption that holds {delimiter!r} or a line break needs double quotes around it."
            )
        cells += [""] * (width - len(cells))
        yield f"line {line}", dict(zip(headings, map(str.strip, cells), strict=False))


def _refuse_twins(where: str, headings: list[str]) -> None:
    lower = [heading.lower() for heading in headings]
    for heading in lower:
        matters = may_name_videos(heading) or text_heading(heading) or time_heading(heading)
        if (matters or "split" in heading) and lower.count(heading) > 1:
            raise VidlexError(
                f"{where}: {lower.count(heading)} columns give the {heading}. Remove or rename one."
            )


def _rows(
    path: Path, lines: list[str], skipped: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    body = lines[skipped:]
    if delimiter == "\t" and not _quotes_are_syntax(body):
        yield from enumerate((line.split("\t") for line in body), skipped + 1)
        return
    reader = csv.reader(
        (line.replace("\r", " ") + "\n" for line in body),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise VidlexError(f"{path}, line {line}: {error}. Is a double quote left open?") from None


def _quotes_are_syntax(lines: list[str]) -> bool:
    """Spreadsheets quote tab-separated cells; scripts write the quotes of a caption as they are."""
    try:
        rows = csv.reader(io.StringIO("\n".join(lines)), delimiter="\t", strict=True)
        return not any("\t" in cell and "\n" in cell for row in rows for cell in row)
    except csv.Error:
        return False


def read_tabbed_pairs(path: Path, text: str) -> Iterator[tuple[int, str, str]]:
    """Yield line number, id and caption of `id<TAB>caption` lines without a header."""
    for number, cells in _rows(path, lines_of(text), 0, "\t"):
        if not "".join(cells).strip() or _is_comment(cells):
            continue
        if len(cells) < 2:
            raise VidlexError(
                f"{path}, line {number}: expected an id, a tab and a caption, "
                "or a header row with the columns 'video' and 'caption'."
            )
        video, *rest = map(str.strip, cells)
        captions = [cell for cell in rest if cell]
        if len(captions) > 1:
            raise VidlexError(
                f"{path}, line {number}: more than two columns need a header row that names them."
            )
        yield number, video, captions[0] if captions else ""


def _is_comment(cells: list[str]) -> bool:
    """A line that starts with `#` is one, unless it is a row whose id does, such as `#1<TAB>`."""
    is_row = re.match(r"#+[^#\s]", cells[0]) and "".join(cells[1:]).strip()
    return cells[0].startswith("#") and not is_row


def read_spaced_pairs(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, first word and remainder. A leading `#` marks a comment."""
    for number, line in enumerate(lines_of(text), 1):
        if line.strip() and not line.startswith("#"):
            first, *rest = line.split(maxsplit=1)
            yield number, first, "".join(rest).strip()
