"""The user's own data: a folder of videos and one caption file."""

import unicodedata
from collections import defaultdict
from pathlib import Path

from vidlex.core.corpus import Corpus, Event, Span, Video
from vidlex.core.errors import VidlexError, some
from vidlex.data.documents import files_in, reading
from vidlex.data.media import MediaIndex
from vidlex.data.records import read_records
from vidlex.data.source import Source
from vidlex.video.files import without_suffix

_TABLES = ("*.csv", "*.tsv", "*.json", "*.jsonl")


def caption_file(folder: Path, source: Source) -> Path:
    if source.captions:
        return folder / source.captions
    found = files_in(folder, *_TABLES) or files_in(folder, "*.txt")
    found = [path for path in found if path.stem.lower() == "captions"] or found
    if not found:
        raise VidlexError(f"{folder} has no caption file (CSV, TSV or JSON).")
    if len(found) > 1:
        raise VidlexError(
            f"{folder}: which of {some(path.name for path in found)} holds the captions? "
            "Call it captions.csv, captions.tsv or captions.json."
        )
    return found[0]


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    path = caption_file(folder, source)
    records = read_records(path)
    # One file may be spelt in several ways, and is still one video.
    files = {name: media.find(name) for name in {record.video for record in records}}
    splits: dict[str, str] = {}
    for record in records:
        with reading(path, record.where):
            if split := record.split():
                splits[files[record.video] or record.video] = split

    events: dict[tuple[str, str], dict[Span, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        key = files[record.video] or record.video
        with reading(path, record.where):
            if splits and key not in splits:
                raise ValueError(f"{record.video} has no split, and other videos have one")
            split = record.split() or splits.get(key, "train")
            events[key, split][record.span()].append(record.caption)

    found = set(files.values())
    ids = _ids({key for key, _ in events})
    return Corpus(
        [
            Video(
                ids[key],
                split,
                [Event(captions, span) for span, captions in spans.items()],
                file=key if key in found else None,
            )
            for (key, split), spans in events.items()
        ]
    )


def _ids(keys: set[str]) -> dict[str, str]:
    """A video's id is its file's name without the suffix, or its path where names collide."""
    by_name = defaultdict(list)
    for key in keys:
        by_name[without_suffix(key.rpartition("/")[2])].append(key)
    return {
        key: unicodedata.normalize("NFC", name if len(group) == 1 else key)
        for name, group in by_name.items()
        for key in group
    }
