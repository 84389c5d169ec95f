"""YouCook2 (Zhou et al., 2018)."""

from pathlib import Path

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.data.documents import files_in, read_json, reading
from vidlex.data.media import MediaIndex
from vidlex.data.source import Source
from vidlex.data.values import caption_text, parse_split, seconds

PATTERNS = ("youcookii_annotations_trainval.json",)


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    path = files_in(folder, *PATTERNS)[0]
    with reading(path, "top level"):
        entries = read_json(path)["database"].items()
    corpus = Corpus([])
    for name, entry in entries:
        with reading(path, f"video {name}"):
            events = []
            for step in entry["annotations"]:
                start, end = map(seconds, step["segment"])
                events.append(Event([caption_text(step["sentence"])], (start, end)))
            split, duration = parse_split(entry["subset"]), seconds(entry["duration"])
        corpus.videos.append(Video(name, split, events, media.file(name), duration=duration))
    return corpus
