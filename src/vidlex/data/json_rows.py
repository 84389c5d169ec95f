"""JSON of any supported shape, flattened into rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError
from vidlex.data.documents import read_json, reading
from vidlex.data.headings import (
    KEY,
    PREDICTION_WORDS,
    REFERENCE_WORDS,
    Role,
    may_name_videos,
    names_videos,
    squeezed,
    text_heading,
    time_heading,
)
from vidlex.data.sheet import Cells, Row, Sheet, quoted
from vidlex.data.values import is_time, split_called, split_in, video_id, words_of

# Keys under which a document keeps its rows.
_SECTIONS = {"annotations", "sentences", "captions", "results", "data", "database", "videos"}
_SECTIONS |= {"images", "clips", "items", "rows", "records", "samples", "events", "segments"}
_SECTIONS |= PREDICTION_WORDS | REFERENCE_WORDS
# Keys under which one video keeps its events.
_EVENT_LISTS = {"timestamps", "events", "segments", "annotations", "results"}


def json_sheet(path: Path, wanted: Role) -> Sheet:
    """`wanted` chooses between the predictions and the references of a file that has both."""
    document = read_json(path)
    if isinstance(document, list):
        return Sheet(path, list(_rows_of(path, document)))
    if not isinstance(document, dict):
        raise VidlexError(f"{path}: expected a list of rows, or a mapping from ids to them.")
    if _is_data_frame(document):
        columns = {heading: list(column.values()) for heading, column in document.items()}
        return Sheet(path, list(_rows_of(path, columns)))
    if all(_lists_splits(key, value) for key, value in document.items()):
        splits = _listed_splits(path, document)
        return Sheet(path, [(f"video {v}", {KEY: v, "split": split}) for v, split in splits])
    if sections := {key: value for key, value in document.items() if _is_section(key, value)}:
        return _sectioned(path, document, sections, wanted)
    return Sheet(path, list(_rows_of(path, document)))


def _rows_of(path: Path, value: list | dict) -> Iterator[Row]:
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _flatten(path, f"item {number}", item, {})
    elif _is_columns(value):
        with reading(path, "its lists"):
            items = [
                dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)
            ]
        yield from _rows_of(path, items)
    elif _is_one_entry(value):
        yield from _flatten(path, "top level", value, {})
    else:
        for video, entry in value.items():
            yield from _flatten(path, f"video {video}", entry, {KEY: video})


def _is_columns(value: dict) -> bool:
    """As in `{"video": ["a", "b"], "caption": ["one", "two"]}`."""
    all_lists = all(isinstance(column, list) for column in value.values())
    return all_lists and any(map(names_videos, value)) and any(map(_is_plain_heading, value))


def _is_data_frame(value: dict) -> bool:
    """As pandas writes by default: `{"video": {"0": "a"}, "caption": {"0": "one"}}`."""
    if not all(isinstance(column, dict) for column in value.values()):
        return False
    has_one_index = len({tuple(column) for column in value.values()}) == 1
    return has_one_index and any(map(names_videos, value)) and any(map(_is_plain_heading, value))


def _is_one_entry(value: dict) -> bool:
    """Whether the keys are the fields of one video, and not the ids of several."""
    fields = [key for key in value if _is_plain_heading(key) or names_videos(key)]
    lists = [key for key in value if squeezed(key) in _EVENT_LISTS]
    return len(fields) >= 2 or any(isinstance(value[key], list) for key in lists)


def _is_plain_heading(key: str) -> bool:
    text, time = text_heading(key), time_heading(key)
    if any(map(str.isdigit, key)):  # `segment_1` and `text2` are more likely videos
        return False
    return bool((text and not text.qualified) or (time and time.per_second))


def _is_section(key: str, value: Any) -> bool:
    """Whether a top-level key holds many videos. A video may itself be called `test` or `data`."""
    if isinstance(value, list):
        has_ids = bool(value) and isinstance(value[0], dict) and any(map(may_name_videos, value[0]))
        return has_ids and _names_a_section(key)
    if isinstance(value, dict):
        is_entry = any(map(_is_plain_heading, value)) or _is_one_entry(value)
        return bool(value) and _names_a_section(key) and not is_entry
    return False


def _names_a_section(key: str) -> bool:
    words = words_of(key)
    numbered = any(word.isdigit() for word in words)
    return not numbered and any(word in _SECTIONS or split_called(word) for word in words)


def _sectioned(path: Path, document: dict, sections: dict[str, Any], wanted: Role) -> Sheet:
    """COCO, MSR-VTT and their kin: captions in one section, and perhaps the videos in another."""
    sheets = {key: Sheet(path, list(_rows_of(path, value)), key) for key, value in sections.items()}
    lists_of_videos = [key for key in sheets if squeezed(key) in ("videos", "images", "clips")]
    others = [key for key in sheets if key not in lists_of_videos]
    with_text = [key for key in others if any(map(text_heading, sheets[key].headings))]
    chosen = _choose_sections(path, with_text or others or lists_of_videos, wanted)

    rows = []
    for key in chosen:
        split = split_in(key)
        for where, cells in sheets[key].rows:
            rows.append((f"{key}, {where}", {"split": split} | cells) if split else (where, cells))
    sheet = Sheet(path, rows, chosen[0])

    about: dict[str, Cells] = {}
    for key in lists_of_videos:
        if key not in chosen:
            about |= _about_videos(sheets[key])
    for video, split in _listed_splits(path, document):
        about.setdefault(video, {})["listed split"] = split
    common = {key: v for key, v in document.items() if names_videos(key) and isinstance(v, str)}
    return _joined(sheet, about, common) if about or common else sheet


def _choose_sections(path: Path, keys: list[str], wanted: Role) -> list[str]:
    predictions = [key for key in keys if set(words_of(key)) & (PREDICTION_WORDS | {"results"})]
    references = [key for key in keys if key not in predictions]
    keys = (predictions if wanted == "prediction" else references) or keys
    if len(keys) > 1 and not all(map(split_in, keys)):
        raise VidlexError(f"{path}: {quoted(keys)} could each hold the captions. Keep only one.")
    return keys


def _about_videos(sheet: Sheet) -> dict[str, Cells]:
    """What a list of videos says of each one's file, split and times, by each of its ids."""
    # MSR-VTT's times say where a clip was cut from its source, and are not times within the clip.
    cut_from_source = "url" in sheet.headings or "start time" in sheet.headings
    useful = [
        heading
        for heading in sheet.headings
        if (names_videos(heading) and squeezed(heading) not in ("videoid", "imageid"))
        or (time_heading(heading) and not cut_from_source)
        or "split" in squeezed(heading)
        or any(map(split_called, sheet.column(heading)))
    ]
    id_headings = sorted(filter(_is_id_heading, sheet.headings), key=names_videos)
    about = {}
    for heading in id_headings:  # `video_id` comes last, so that it wins over `id`
        for _, cells in sheet.rows:
            about[str(cells.get(heading))] = {name: cells[name] for name in useful if name in cells}
    return about


def _is_id_heading(heading: str) -> bool:
    return heading == KEY or may_name_videos(heading)


def _joined(sheet: Sheet, about: dict[str, Cells], common: Cells) -> Sheet:
    ids = [heading for heading in sheet.headings if heading == KEY or names_videos(heading)]
    ids = ids or list(filter(may_name_videos, sheet.headings))
    rows = []
    for where, cells in sheet.rows:
        more = about.get(str(cells.get(ids[0])), {}) if ids else {}
        rows.append((where, {**common, **more, **cells}))
    return Sheet(sheet.path, rows, sheet.section)


def _lists_splits(key: str, value: Any) -> bool:
    """As in `"test": ["a", "b"]`, or `"splits": {...}`."""
    if isinstance(value, dict):
        return squeezed(key) in ("split", "splits")
    is_ids = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    return is_ids and bool(split_in(key)) and not any(map(str.isdigit, key))


def _listed_splits(path: Path, document: dict) -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if not _lists_splits(key, value):
            continue
        with reading(path, key):
            if isinstance(value, list):
                yield from ((video_id(video), split_in(key)) for video in value)
            elif any(isinstance(item, list) for item in value.values()):
                yield from _listed_splits(path, value)
            else:
                yield from ((video_id(video), split) for video, split in value.items())


def _flatten(path: Path, where: str, item: Any, outer: Cells) -> Iterator[Row]:
    """A row for each innermost item, which inherits the cells of the items around it."""
    if isinstance(item, dict):
        if any(isinstance(value, dict | list) for value in item.values()):
            yield from _flatten_nested(path, where, item, outer)
        else:
            yield where, outer | item if outer else item
    elif not isinstance(item, list):
        yield where, outer | {"caption": item}
    elif any(isinstance(inner, dict | list) for inner in item):
        for inner in item:
            yield from _flatten(path, where, inner, outer)
    elif item and (isinstance(item[0], int | float) or (len(item) == 2 and is_time(item[0]))):
        yield where, outer | {"timestamp": item}
    else:
        yield where, outer | {"captions": item}


def _flatten_nested(path: Path, where: str, item: dict, outer: Cells) -> Iterator[Row]:
    cells = dict(outer)
    inner_items: list[Any] = []
    for key, value in item.items():
        if isinstance(value, dict):
            cells |= {f"{key} {name}": inner for name, inner in value.items()}
        elif _holds_rows(key, value):
            inner_items += [_with_role(key, inner) for inner in value]
        else:
            cells[key] = value
    if times := next((key for key, value in cells.items() if _is_time_list(key, value)), None):
        with reading(path, where):
            inner_items += _one_for_each_time(times, cells)
    for inner in inner_items:
        yield from _flatten(path, where, inner, cells)
    if not inner_items:
        yield where, cells


def _holds_rows(key: str, value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    if isinstance(value[0], list):
        return squeezed(key) in _SECTIONS and not time_heading(key)
    if not isinstance(value[0], dict):
        return False
    known_key = squeezed(key) in _SECTIONS or text_heading(key) or time_heading(key)
    return bool(known_key or any(map(text_heading, value[0])))


def _with_role(key: str, item: Any) -> Any:
    """Under the key `predictions`, a `caption` becomes a `predictions caption`."""
    heading = text_heading(key)
    if not heading or heading.role == "caption" or not isinstance(item, dict):
        return item
    return {f"{key} {name}" if text_heading(name) else name: value for name, value in item.items()}


def _is_time_list(key: str, value: Any) -> bool:
    """As ActivityNet's `"timestamps": [[0, 2], [2, 4]]`."""
    is_pairs = isinstance(value, list) and bool(value) and isinstance(value[0], list)
    return is_pairs and bool(time_heading(key))


def _one_for_each_time(times: str, cells: Cells) -> list[Cells]:
    """Pair the times with the captions in the lists beside them."""
    texts = [key for key, value in cells.items() if text_heading(key) and isinstance(value, list)]
    for key in texts:
        if len(cells[key]) != len(cells[times]):
            raise ValueError(f"{len(cells[times])} {times} for {len(cells[key])} {key}")
    return [{key: cells[key][n] for key in (times, *texts)} for n in range(len(cells[times]))]
