"""Reading a data set's folder with the reader for its layout."""

from pathlib import Path
from typing import Any

from vidlex.core.corpus import SPLITS, Corpus, Finding
from vidlex.core.errors import VidlexError
from vidlex.data.documents import files_in, read_json
from vidlex.data.media import MediaIndex
from vidlex.data.readers import activitynet, msrvtt, msvd, own, youcook2
from vidlex.data.source import Source
from vidlex.data.splits import split_and_audit

MAX_CLIPS, MAX_CAPTIONS = 500_000, 2_000_000

# The most particular file names come first.
BENCHMARKS = {"msrvtt": msrvtt, "msvd": msvd, "youcook2": youcook2, "activitynet": activitynet}


def detect_layout(folder: Path) -> Any:
    """The name of the layout that the folder's files follow."""
    for name, reader in BENCHMARKS.items():
        found = files_in(folder, *reader.PATTERNS)
        if found and (reader is not activitynet or _has_timestamps(found[0])):
            return name
    return "own"


def _has_timestamps(path: Path) -> bool:
    document = read_json(path)
    entries = document.values() if isinstance(document, dict) else ()
    return any(
        isinstance(entry, dict) and {"timestamps", "duration"} <= set(entry) for entry in entries
    )


def _check_size(corpus: Corpus, folder: Path) -> None:
    sizes = [len(event.captions) for video in corpus.videos for event in video.events]
    for name, count, limit in (
        ("clips", len(sizes), MAX_CLIPS),
        ("captions", sum(sizes), MAX_CAPTIONS),
    ):
        if count > limit:
            raise VidlexError(f"{folder} has {count:,} {name}; the limit is {limit:,}.")


def read_annotations(folder: Path, source: Source) -> Corpus:
    """The annotations as they stand, and each video's file. Videos without a split are in train."""
    if not folder.is_dir():
        raise VidlexError(f"{folder} is not a folder.")
    reader = BENCHMARKS.get(source.layout, own)
    if reader is not own and not files_in(folder, *reader.PATTERNS):
        raise VidlexError(f"{folder} has none of {', '.join(reader.PATTERNS)}.")
    media = MediaIndex(folder)
    corpus: Corpus = reader.read(folder, source, media)
    _check_size(corpus, folder)
    corpus.videos.sort(key=lambda video: video.id)  # the order of rows must not change a result
    corpus.listed = {split: len(corpus.split(split)) for split in SPLITS}
    captioned = {video.file for video in corpus.videos}
    corpus.findings += [
        Finding("video without captions", file, "left out")
        for file in media.places
        if file not in captioned
    ]
    corpus.findings += media.skipped
    return corpus


def read_corpus(folder: Path, source: Source) -> Corpus:
    """The same with three splits, for a look at the data. Nothing is audited or stored."""
    return split_and_audit(read_annotations(folder, source), source.seed)
