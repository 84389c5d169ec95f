"""The one reader of caption files: any supported form becomes a sheet, and a sheet records."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from vidlex.core.corpus import Event, Span
from vidlex.core.errors import VidlexError
from vidlex.data.columns.captions import caption_headings, read_captions
from vidlex.data.columns.splits import read_splits
from vidlex.data.columns.times import read_spans, refuse_unread_times
from vidlex.data.columns.videos import read_videos
from vidlex.data.documents import is_json, read_text
from vidlex.data.headings import Role, may_name_videos, squeezed, text_heading
from vidlex.data.json_rows import json_sheet
from vidlex.data.names import Videos
from vidlex.data.sheet import Sheet, quoted
from vidlex.data.tables import find_header, read_tabbed_pairs, read_table
from vidlex.data.values import MAX_CAPTION_CHARACTERS

__all__ = [
    "MAX_CAPTION_CHARACTERS",
    "Record",
    "events_of",
    "read_records",
    "read_sheet",
    "records_of",
]


class Record(NamedTuple):
    """One caption."""

    video: str  # as the file spells it
    caption: str
    where: str  # "line 7" or "item 3"
    span: Span = None
    split: str | None = None
    own_event: bool = False  # even if another has the same times, as happens in ActivityNet's form


def is_caption_header(cells: list[str]) -> bool:
    def is_text_heading(cell: str) -> bool:
        heading = text_heading(cell)
        return bool(heading) and not (heading and heading.qualified and len(cell.split()) > 2)

    return any(map(may_name_videos, cells)) and any(map(is_text_heading, cells))


def read_sheet(
    path: Path,
    wanted: Role = "reference",
    is_header: Callable[[list[str]], bool] = is_caption_header,
) -> Sheet:
    """Read JSON, a table with a header, or `id<TAB>caption` lines."""
    if is_json(path):
        return json_sheet(path, wanted)
    text = read_text(path)
    if header := find_header(text, is_header):
        return Sheet(path, list(read_table(path, text, header)))
    if "\t" not in text:
        raise VidlexError(f"{path}: no header row with the columns 'video' and 'caption'.")
    pairs = read_tabbed_pairs(path, text)
    return Sheet(path, [(f"line {n}", {"video": video, "caption": t}) for n, video, t in pairs])


def records_of(
    sheet: Sheet,
    wanted: Role = "reference",
    *,
    known: Videos | None = None,
    language: str = "English",
    for_training: bool = False,
    limit: int = MAX_CAPTION_CHARACTERS,
) -> list[Record]:
    """The sheet's captions. Splits are read only `for_training`.

    `known` videos choose between several columns of ids, and `language` between VATEX's two.
    """
    if not sheet.rows:
        raise VidlexError(f"{sheet.path} holds no captions.")
    headings = caption_headings(sheet, wanted, language)
    if not headings:
        raise VidlexError(
            f"{sheet.path}, {sheet.rows[0][0]}: 'caption' is missing. "
            f"If one of {quoted(sheet.headings)} holds it, give it that name."
        )
    spans = read_spans(sheet)
    videos = read_videos(sheet, known, timed=any(spans))
    if not any(spans):
        refuse_unread_times(sheet, videos, always=for_training)
    splits = read_splits(sheet) if for_training else [None] * len(videos)
    captions = read_captions(sheet, headings, limit)
    tells_events = is_json(sheet.path) and squeezed(headings[0]) in ("sentence", "sentences")

    records = [
        Record(video, text, where, span, split, tells_events and len(texts) == 1)
        for (where, _), video, texts, span, split in zip(
            sheet.rows, videos, captions, spans, splits, strict=True
        )
        for text in texts
    ]
    if not records:
        raise VidlexError(f"{sheet.path} holds no captions.")
    return records


def read_records(path: Path, for_training: bool = False) -> list[Record]:
    """The references or training captions in a file."""
    return records_of(read_sheet(path), for_training=for_training)


def events_of(records: Iterable[Record]) -> list[Event]:
    """One video's events, in the file's order. Captions with the same times are alternatives."""
    captions = defaultdict(list)
    for number, record in enumerate(records):
        alone = record.own_event and record.span is not None
        captions[record.span, number if alone else None].append(record.caption)
    return [Event(texts, span) for (span, _), texts in captions.items()]
