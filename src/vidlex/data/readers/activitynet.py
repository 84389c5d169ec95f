"""ActivityNet Captions (Krishna et al., 2017), and data sets in its layout such as UCA."""

from collections import defaultdict
from pathlib import Path

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.core.errors import some
from vidlex.data.documents import files_in, read_json, reading
from vidlex.data.media import MediaIndex
from vidlex.data.source import Source
from vidlex.data.values import caption_text, parse_split, seconds, split_in
from vidlex.text.tokens import one_line

PATTERNS = ("*train*.json",)


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    paths = [path for path in files_in(folder, "*.json") if not path.stem.lower().endswith("_ids")]
    named = {path: parse_split(split) for path in paths if (split := split_in(path.stem))}
    videos: dict[tuple[str, str], Video] = {}
    # Each reference paragraph, under the text that its sentences make in the file's order.
    paragraphs: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for path, split in named.items():
        with reading(path, "top level"):
            entries = read_json(path).items()
        for name, entry in entries:
            with reading(path, f"video {name}"):
                if isinstance(entry, str):  # a *_para.json file
                    paragraph = one_line(caption_text(entry))
                    paragraphs[name, split][paragraph] = paragraph
                else:
                    video = _video(name, split, entry, media)
                    # A second annotation (val_2) has its own events, so only its text is kept.
                    videos.setdefault((name, split), video)
                    in_time = sorted(video.events, key=lambda event: event.start)
                    paragraphs[name, split].setdefault(_joined(video.events), _joined(in_time))
    for key, video in videos.items():
        video.paragraphs = list(dict.fromkeys(paragraphs[key].values()))
    corpus = Corpus(list(videos.values()))
    if unread := [path.name for path in paths if path not in named]:
        corpus.notes.append(f"Not read, for lack of one split in the name: {some(unread)}.")
    return corpus


def _joined(events: list[Event]) -> str:
    return one_line(" ".join(event.captions[0] for event in events))


def _video(name: str, split: str, entry: dict, media: MediaIndex) -> Video:
    times, sentences = entry["timestamps"], entry["sentences"]
    if len(times) != len(sentences):
        raise ValueError(f"{len(times)} timestamps for {len(sentences)} sentences")
    events = [
        Event([caption_text(sentence)], (seconds(start), seconds(end)))
        for (start, end), sentence in zip(times, sentences, strict=True)
    ]
    return Video(name, split, events, media.file(name), duration=seconds(entry["duration"]))
