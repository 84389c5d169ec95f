"""Files of paragraphs: ActivityNet's results and annotations, YouCook2's, and any caption file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vidlex.core.corpus import Span
from vidlex.core.errors import VidlexError
from vidlex.data.documents import is_json, read_json, reading
from vidlex.data.records import caption_text, read_records, seconds, video_id
from vidlex.text.paragraphs import tellings

MAX_PARAGRAPH_CHARACTERS = 100_000

type Timed = list[tuple[Span, str]]
"""A video's texts in the file's order. One without a span is not tied to an event."""


def read_predicted(path: Path) -> dict[str, list[str]]:
    """Each video's sentences, by start time where they have one."""
    paragraphs = {}
    for video, (texts, _) in _read(path).items():
        ordered = sorted(texts, key=lambda item: item[0][0] if item[0] else 0)
        whole = len(texts) == 1 and texts[0][0] is None
        paragraphs[video] = (
            re.split(r"(?<=\.)\s+", texts[0][1]) if whole else [t for _, t in ordered]
        )
    return paragraphs


def read_reference(path: Path) -> dict[str, list[str]]:
    """Each video's paragraphs. Texts without times are alternatives, as are rows for one span."""
    paragraphs = {}
    for video, (texts, one_telling) in _read(path).items():
        events = defaultdict(list)
        for number, (span, text) in enumerate(texts):
            events[number if one_telling else span].append(text)
        paragraphs[video] = [" ".join(telling) for telling in tellings(events)] if events else []
    return paragraphs


def _read(path: Path) -> dict[str, tuple[Timed, bool]]:
    """For each video its texts, and whether the file's form makes them one paragraph."""
    document = read_json(path) if is_json(path) else None
    if isinstance(document, dict):
        parts = {key.lower(): value for key, value in document.items()}
        document = parts.get("results", parts.get("database", document))
    videos: dict[str, tuple[Timed, bool]] = {}
    if isinstance(document, dict) and not isinstance(parts.get("annotations"), list):
        for name, entry in document.items():
            with reading(path, f"video {name}"):
                texts = list(_texts(entry))
                videos[video_id(name)] = texts, any(span for span, _ in texts)
    else:
        for record in read_records(path):
            with reading(path, record.where):
                videos.setdefault(record.video, ([], False))[0].append(
                    (record.span(), record.caption)
                )
    if not videos:
        raise VidlexError(f"{path} holds no paragraphs.")
    return videos


def _texts(entry: Any) -> Iterator[tuple[Span, str]]:
    if isinstance(entry, dict):
        entry = {key.lower(): value for key, value in entry.items()}
        if "sentences" in entry:
            times, sentences = entry["timestamps"], entry["sentences"]
            if len(times) != len(sentences):
                raise ValueError(f"{len(times)} timestamps for {len(sentences)} sentences")
            entry = [{"timestamp": t, "sentence": s} for t, s in zip(times, sentences, strict=True)]
        elif "annotations" in entry:
            entry = entry["annotations"]
    for item in entry if isinstance(entry, list) else [entry]:
        span = None
        if isinstance(item, dict):
            fields = {key.lower(): value for key, value in item.items()}
            item = fields["sentence"]
            if times := fields.get("timestamp", fields.get("segment")):
                start, end = times
                span = seconds(start), seconds(end)
        yield span, caption_text(item, MAX_PARAGRAPH_CHARACTERS)
