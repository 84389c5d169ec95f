"""ActivityNet Captions (Krishna et al., 2017), and data sets in its layout such as UCA."""

import re
from pathlib import Path

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.data.documents import files_in, read_json, reading
from vidlex.data.media import MediaIndex
from vidlex.data.records import caption_text, parse_split, seconds
from vidlex.data.source import Source
from vidlex.text.tokens import one_line

PATTERNS = ("*train*.json",)
_SPLIT_IN_NAME = re.compile(r"(?<![a-z])(train|val|validation|test)(?![a-z])", re.IGNORECASE)


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    named = {
        path: parse_split(match[1])
        for path in files_in(folder, "*.json")
        if (match := _SPLIT_IN_NAME.search(path.stem)) and not path.stem.lower().endswith("_ids")
    }
    videos: dict[tuple[str, str], Video] = {}
    paragraphs: dict[tuple[str, str], list[str]] = {}
    for path, split in named.items():
        with reading(path, "top level"):
            entries = read_json(path).items()
        for name, entry in entries:
            with reading(path, f"video {name}"):
                if isinstance(entry, str):  # a *_para.json file
                    paragraph = caption_text(entry)
                else:
                    video = _video(name, split, entry, media)
                    # A second annotation (val_2) has its own events, so only its text is kept.
                    videos.setdefault((name, split), video)
                    paragraph = " ".join(event.captions[0] for event in video.events)
            paragraphs.setdefault((name, split), []).append(one_line(paragraph))
    for key, video in videos.items():
        video.paragraphs = list(dict.fromkeys(paragraphs[key]))
    return Corpus(list(videos.values()))


def _video(name: str, split: str, entry: dict, media: MediaIndex) -> Video:
    times, sentences = entry["timestamps"], entry["sentences"]
    if len(times) != len(sentences):
        raise ValueError(f"{len(times)} timestamps for {len(sentences)} sentences")
    events = [
        Event([caption_text(sentence)], (seconds(start), seconds(end)))
        for (start, end), sentence in zip(times, sentences, strict=True)
    ]
    file = media.find(name) or media.find(name.removeprefix("v_"))
    return Video(name, split, events, file, duration=seconds(entry["duration"]))
