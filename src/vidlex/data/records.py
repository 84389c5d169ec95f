"""Caption files of any supported form, as one list of records."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vidlex.core.corpus import Span
from vidlex.core.errors import VidlexError
from vidlex.data.documents import is_json, read_json, read_text, reading
from vidlex.data.tables import find_header, match_headings, read_pairs, read_table

MAX_CAPTION_CHARACTERS = 10_000

COLUMNS = {
    "video": (
        *("videoid", "video", "imageid", "clipid", "clip", "videoname", "videofile", "videopath"),
        *("filename", "file", "filepath", "path", "vid", "id", "name"),
    ),
    "caption": (
        *("caption", "captions", "sentence", "sentences", "description"),
        *("prediction", "reference", "references", "text"),
    ),
    "split": ("split", "subset", "set", "partition"),
    "start": ("start", "starttime", "startsec", "startseconds", "starts", "begin"),
    "end": ("end", "endtime", "endsec", "endseconds", "ends", "stop"),
}
REQUIRED = ("video", "caption")
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "val")
_LISTS = ("annotations", "sentences", "predictions", "results", "captions", "data", "videos")


class Record(NamedTuple):
    """One caption. Only the id and the text are parsed until a caller asks for more."""

    video: str
    caption: str
    where: str  # "line 7" or "item 3"
    fields: dict[str, Any]

    def split(self) -> str | None:
        value = self.fields.get("split")
        return None if value in (None, "") else parse_split(value)

    def span(self) -> Span:
        start, end = (self.fields.get(name) in (None, "") for name in ("start", "end"))
        if start != end:
            raise ValueError("give both start and end, or neither")
        return None if start else (seconds(self.fields["start"]), seconds(self.fields["end"]))


def parse_split(value: object) -> str:
    if (name := str(value).strip().lower()) not in _SPLITS:
        raise ValueError(f"the split {value!r} is none of train, val and test")
    return _SPLITS[name]


def seconds(value: object) -> float:
    """Read 12.5, 12,5, 0:12.5 or 0:00:12.5."""
    text = str(value).strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the time {text!r} may have a decimal or a thousands comma; use a point")
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":")]
    except ValueError:
        parts = []
    if not 0 < len(parts) <= 3 or not all(map(math.isfinite, parts)):
        raise ValueError(f"the time {text!r} is neither seconds nor [hours:]minutes:seconds")
    return sum(part * 60**place for place, part in enumerate(reversed(parts)))


def caption_text(value: object, limit: int = MAX_CAPTION_CHARACTERS) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise TypeError(f"a caption must be text, not {type(value).__name__}")
    if len(value) > limit:
        raise ValueError(f"the caption is over the limit of {limit:,} characters")
    value.encode()  # JSON can hold half of a surrogate pair, which nothing downstream can
    return value


def video_id(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise ValueError("the video id is missing")
    return unicodedata.normalize("NFC", str(value).strip())


def read_records(path: Path) -> list[Record]:
    """Read COCO or MSR-VTT JSON, a JSON list or mapping, CSV, TSV or `id<TAB>caption` lines."""
    records = []
    for where, fields in _json_rows(path) if is_json(path) else _text_rows(path):
        with reading(path, where):
            video, texts = video_id(fields["video"]), fields["caption"]
            for text in texts if isinstance(texts, list) else [texts]:
                if isinstance(text, dict):
                    text = _known_fields(text)["caption"]
                records.append(Record(video, caption_text(text), where, fields))
    if not records:
        raise VidlexError(f"{path} holds no captions.")
    return records


def _text_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    text = read_text(path)
    if find_header(text, COLUMNS, REQUIRED) or "\t" not in text:
        for line, fields in read_table(path, text, COLUMNS, REQUIRED):
            yield f"line {line}", fields
    else:
        for line, video, caption in read_pairs(path, text, "\t"):
            yield f"line {line}", {"video": video, "caption": caption}


def _json_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    document = read_json(path)
    splits = {}
    if isinstance(document, dict):
        parts = {key.lower(): value for key, value in document.items()}
        name = next((name for name in _LISTS if isinstance(parts.get(name), list)), None)
        if name is None:
            for video, value in document.items():
                fields = _known_fields(value) if isinstance(value, dict) else {"caption": value}
                yield f"video {video}", fields | {"video": video}
            return
        document = parts[name]
        if name == "sentences":  # MSR-VTT keeps each clip's split in a list of its own
            with reading(path, "videos"):
                splits = {v["video_id"]: v.get("split") for v in parts.get("videos", [])}
    if not isinstance(document, list):
        raise VidlexError(f"{path}: expected a list of captions, or a mapping from id to captions.")
    for number, item in enumerate(document, 1):
        if not isinstance(item, dict):
            raise VidlexError(
                f"{path}, item {number}: expected an object with a video and caption."
            )
        fields = _known_fields(item)
        yield f"item {number}", {"split": splits.get(str(fields.get("video")))} | fields


def _known_fields(item: dict[str, Any]) -> dict[str, Any]:
    return {name: item[key] for name, key in _known_keys(tuple(item)).items()}


@cache
def _known_keys(keys: tuple[str, ...]) -> dict[str, str]:
    return {name: keys[place] for name, place in match_headings(keys, COLUMNS).items()}
