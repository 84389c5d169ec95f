"""Which files in a user's folder hold the captions and the splits."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from vidlex.core.errors import VidlexError, some
from vidlex.data.columns.captions import caption_headings
from vidlex.data.columns.splits import split_headings
from vidlex.data.columns.videos import video_headings
from vidlex.data.documents import is_json, read_text
from vidlex.data.headings import PREDICTION_WORDS, may_name_videos, text_heading
from vidlex.data.media import MediaIndex
from vidlex.data.records import is_caption_header, read_sheet
from vidlex.data.sheet import Sheet
from vidlex.data.tables import find_header, lines_of, read_table
from vidlex.data.values import split_called, split_in, words_of

_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".txt")
_FOLDER_WORDS = {"video", "videos", "clip", "clips", "set", "split", "data"}
_CHOOSE = "Call it captions.csv, captions.tsv or captions.json, or name it in data.captions."


@dataclass
class Annotations:
    captions: list[Sheet] = field(default_factory=list)
    splits: list[Sheet] = field(default_factory=list)  # files that are read only for their splits
    unread: list[Path] = field(default_factory=list)  # files that could hold either, and are unused


def split_of_folders(folders: tuple[str, ...]) -> str | None:
    """The split that the innermost of them is called after, as `test_videos` or `val2017` is."""
    for name in reversed(folders):
        words = [word for word in words_of(name) if not word.isdigit()]
        if split := split_called("".join(word for word in words if word not in _FOLDER_WORDS)):
            return split
    return None


def split_of_file(path: Path, folder: Path) -> str | None:
    """The split in the name of an annotation file, or else in that of its folder."""
    if not path.is_relative_to(folder):
        return None
    name = re.sub(r"list\d*$", "", path.stem)  # as in `testlist01.txt`
    return split_in(name) or split_of_folders(path.relative_to(folder).parent.parts)


def is_called_after_splits(path: Path) -> bool:
    """As `test.txt` and `splits.json` are, and `test_notes.txt` is not."""
    return bool(split_called(path.stem)) or path.stem.lower() in ("split", "splits")


def find_annotations(folder: Path, chosen: str | None, media: MediaIndex) -> Annotations:
    """One file of captions or one for each split, and any files that give only splits."""
    found = _candidates(folder, media)
    paths = [path for path in found if path.suffix.lower() in _SUFFIXES]
    main = folder / chosen if chosen else _called_captions(paths, folder)
    others = [path for path in paths if path != main]
    sheets = [sheet for path in others if (sheet := _about_videos(path, folder, media, main))]
    with_captions = [sheet for sheet in sheets if _has_captions(sheet)]
    by_split = [sheet for sheet in with_captions if split_of_file(sheet.path, folder)]

    if main:
        captions = [read_sheet(main), *([] if chosen else by_split)]
    else:
        captions = _choose(folder, with_captions, by_split, others)
    used = {sheet.path for sheet in captions}
    rest = [sheet for sheet in sheets if sheet.path not in used]
    splits = [sheet for sheet in rest if split_of_file(sheet.path, folder) or split_headings(sheet)]
    used |= {sheet.path for sheet in splits}
    unread = [sheet.path for sheet in rest if sheet.path not in used]
    unread += [path for path in found if path not in paths]
    return Annotations(captions, splits, unread)


def _candidates(folder: Path, media: MediaIndex) -> list[Path]:
    """Tables in the folder and one level down, less those that accompany a single video.

    A file that is called after splits counts one level deeper too, and with any suffix.
    """
    found = []
    for path in sorted([*folder.glob("*"), *folder.glob("*/*"), *folder.glob("*/*/*")]):
        relative = path.relative_to(folder)
        is_near_table = path.suffix.lower() in _SUFFIXES and len(relative.parts) <= 2
        if not is_near_table and not is_called_after_splits(path):
            continue
        hidden = any(part.startswith((".", "~$")) for part in relative.parts)
        if hidden or not path.is_file() or relative.as_posix() in media.names:
            continue
        is_ours = path.stem.lower() == "captions" or is_called_after_splits(path)
        is_output = (PREDICTION_WORDS | {"results"}) & set(words_of(path.stem))
        if is_ours or not (is_output or media.closest(path.name.partition(".")[0])):
            found.append(path)
    # A link to a folder shows its files a second time.
    return sorted({path.resolve(): path for path in reversed(found)}.values())


def _called_captions(paths: list[Path], folder: Path) -> Path | None:
    called = [p for p in paths if p.stem.lower() == "captions" and not split_of_file(p, folder)]
    called = [path for path in called if path.parent == folder] or called
    if len(called) > 1:
        raise VidlexError(
            f"{folder}: which of {_names(called, folder)} holds the captions? "
            "Remove the others, or name it in data.captions."
        )
    return called[0] if called else None


def _choose(
    folder: Path, with_captions: list[Sheet], by_split: list[Sheet], paths: list[Path]
) -> list[Sheet]:
    if with_captions and (len(with_captions) == 1 or len(by_split) == len(with_captions)):
        return with_captions
    if with_captions:
        paths = [sheet.path for sheet in with_captions]
    else:  # Nothing names a video of this folder. Reading the likeliest file will tell why.
        paths = [path for path in paths if path.suffix.lower() != ".txt"] or paths
    if not paths:
        raise VidlexError(f"{folder} has no caption file (CSV, TSV or JSON).")
    if len(paths) > 1 and not all(split_of_file(path, folder) for path in paths):
        raise VidlexError(
            f"{folder}: which of {_names(paths, folder)} holds the captions? {_CHOOSE}"
        )
    return [read_sheet(path) for path in paths]


def _names(paths: list[Path], folder: Path) -> str:
    return some(path.relative_to(folder).as_posix() for path in paths)


def _has_captions(sheet: Sheet) -> bool:
    if not any(map(text_heading, sheet.headings)):
        return False
    try:
        [first, *_] = caption_headings(sheet, "reference")
    except VidlexError:  # several columns could, which is reported if this file is chosen
        return True
    return any(isinstance(value, str | list) for value in sheet.column(first))


def _about_videos(path: Path, folder: Path, media: MediaIndex, main: Path | None) -> Sheet | None:
    """The file's rows, unless it has nothing to do with this folder's videos."""
    gives_splits = split_of_file(path, folder) or "split" in path.stem.lower()
    try:
        sheet = _read_loosely(path, is_list=bool(gives_splits))
    except VidlexError:
        is_table = path.suffix.lower() != ".txt" and path.parent == folder
        if gives_splits or (is_table and not main):
            raise
        return None
    if not sheet or not (headings := video_headings(sheet)):
        return None
    names = (str(name) for heading in headings for name in sheet.filled(heading))
    if gives_splits or not media.names or any(map(media.closest, names)):
        return _with_splits_named(sheet)
    return None


def _read_loosely(path: Path, is_list: bool) -> Sheet | None:
    """Read a file that may hold captions, or only ids, or nothing of ours."""
    if is_json(path):
        sheet = read_sheet(path)
        if is_list and sheet.headings == ["caption"]:  # a plain list of ids
            return Sheet(path, [(where, {"video": row["caption"]}) for where, row in sheet.rows])
        return sheet
    text = read_text(path)
    header = find_header(text, is_caption_header)
    if header := header or find_header(text, lambda cells: any(map(may_name_videos, cells))):
        return Sheet(path, list(read_table(path, text, header)))
    if "\t" in text:
        return read_sheet(path)
    if not is_list:
        return None
    rows = []
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if line and not line.startswith("# "):
            rows.append((f"line {number}", _listed(line)))
    return Sheet(path, rows)


def _listed(line: str) -> dict[str, str]:
    """A line of a list: an id, and perhaps after it a split or the number of a class."""
    if match := re.fullmatch(r"(.+?)[\s,;]+(\w+)", line):
        if split_called(match[2]):
            return {"video": match[1], "split": match[2]}
        if match[2].isdigit() and "." in match[1]:
            return {"video": match[1]}
    return {"video": line.strip('",;')}


def _with_splits_named(sheet: Sheet) -> Sheet:
    """`{"a": "train"}` and `a<TAB>train` have the form of captions, and are splits."""
    values = sheet.filled("caption")
    if not values or not all(map(split_called, values)):
        return sheet
    rows = [
        (where, {"split" if key == "caption" else key: value for key, value in cells.items()})
        for where, cells in sheet.rows
    ]
    return Sheet(sheet.path, rows)
