"""Delimited text as spreadsheets and scripts save it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from vidlex.core.errors import VidlexError

HEADER_WITHIN = 50  # lines

type Columns = Mapping[str, Sequence[str]]
"""Our name for each column, and the headings that mean it, in order of preference."""


def match_headings(headings: Sequence[str], columns: Columns) -> dict[str, int]:
    """Where each known column stands. Letter case, spaces, punctuation and units are ignored."""
    plain = [re.sub(r"\((s|secs?|seconds)\)|[\W_]", "", heading.lower()) for heading in headings]
    return {
        name: plain.index(known[0])
        for name, spellings in columns.items()
        if (known := [spelling for spelling in spellings if spelling in plain])
    }


def lines_of(text: str) -> list[str]:
    """Split at the file's own line end alone, so that a stray one inside a caption stays there."""
    return [line.rstrip("\r") for line in text.split("\n" if "\n" in text.rstrip() else "\r")]


def find_header(text: str, columns: Columns, required: Sequence[str]) -> tuple[int, str] | None:
    """The header's line index and the delimiter, skipping any title above it."""
    for index, line in enumerate(lines_of(text[:100_000])[:HEADER_WITHIN]):
        for delimiter in ",;\t|":
            if match_headings(line.split(delimiter), columns).keys() >= set(required):
                return index, delimiter
    return None


def read_table(
    path: Path, text: str, columns: Columns, required: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the known columns of every row that is not empty."""
    header = find_header(text, columns, required)
    if header is None:
        wanted = ", ".join(f"'{name}'" for name in required)
        raise VidlexError(f"{path}: no header row with the columns {wanted}.")
    skipped, delimiter = header
    rows = _rows(path, lines_of(text), skipped, delimiter)
    _, headings = next(rows)
    places = match_headings(headings, columns)
    for name, place in places.items():
        twins = [h for h in headings if h.strip().lower() == headings[place].strip().lower()]
        if len(twins) > 1:
            raise VidlexError(f"{path}, line {skipped + 1}: {len(twins)} columns give the {name}.")
    width = max(n for n, heading in enumerate(headings, 1) if heading.strip())
    needed = max(places[name] for name in required) + 1
    for line, cells in rows:
        if cells == headings or not "".join(cells).strip():
            continue
        if len(cells) < needed or "".join(cells[width:]).strip():
            raise VidlexError(
                f"{path}, line {line}: {len(cells)} cells under {width} headings. "
                f"A caption that holds {delimiter!r} or a line break needs double quotes around it."
            )
        cells += [""] * (width - len(cells))
        yield line, {name: cells[place].strip() for name, place in places.items()}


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


def read_pairs(path: Path, text: str, separator: str | None) -> Iterator[tuple[int, str, str]]:
    """Yield line number, id and text of a file without a header. `#` starts a comment line."""
    for number, line in enumerate(lines_of(text), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if separator and separator not in line:
            raise VidlexError(
                f"{path}, line {number}: expected an id, a tab and a caption, "
                "or a header row with the columns 'video' and 'caption'."
            )
        if separator and line.startswith('"'):  # no id starts so, unless every cell is quoted
            line = separator.join(next(csv.reader([line.replace("\r", " ")], delimiter=separator)))
        key, *rest = line.split(separator, 1)
        value = "".join(rest).strip()
        if "\t" in value:
            raise VidlexError(
                f"{path}, line {number}: more than two columns need a header row that names them."
            )
        yield number, key.strip(), value
