"""MSVD (Chen and Dolan, 2011), in the three forms in which it circulates."""

from collections import defaultdict
from pathlib import Path

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.core.errors import VidlexError, some
from vidlex.data.documents import files_in, read_text, reading
from vidlex.data.headings import squeezed
from vidlex.data.media import MediaIndex
from vidlex.data.records import read_records
from vidlex.data.source import Source
from vidlex.data.tables import find_header, read_spaced_pairs, read_table
from vidlex.data.values import caption_text, parse_split, seconds, video_id

BY_SPLIT, DESCRIPTIONS, TABLE = "sents_*.txt", "AllVideoDescriptions.txt", "*video_corpus.csv"
PATTERNS = (BY_SPLIT, DESCRIPTIONS, TABLE)
CLIPS, LAST_TRAIN, LAST_VAL = 1970, 1200, 1300
_COLUMNS = ("videoid", "start", "end", "language", "description")


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    numbers = _numbers(folder)
    english = source.language.casefold() == "english"
    if english and (paths := files_in(folder, BY_SPLIT)):
        return _read_by_split(paths, numbers, media)
    if english and (paths := files_in(folder, DESCRIPTIONS)):
        captions = _read_descriptions(paths[0])
    elif paths := files_in(folder, TABLE):
        captions = _read_table(paths[0], source.language)
    else:
        raise VidlexError(f"{folder}: captions in {source.language} need video_corpus.csv.")

    files = {name: media.file(name) for name in captions}
    # The table also lists clips that the archive lacks, and those have no number.
    for names in (list(captions), [name for name in captions if files[name]]):
        if not numbers and len(names) == CLIPS:
            numbers = {name: number for number, name in enumerate(sorted(names), 1)}
    corpus = Corpus([])
    for name, texts in captions.items():
        number = numbers.get(name, 0)
        split = "train" if number <= LAST_TRAIN else "val" if number <= LAST_VAL else "test"
        if texts:
            file = files[name] or media.file(f"vid{number}")
            corpus.videos.append(Video(name, split, [Event(texts)], file))
    if not numbers:
        corpus.notes.append(
            f"Not MSVD's standard split, which needs all {CLIPS:,} clips or youtube_mapping.txt."
        )
    return corpus


def _numbers(folder: Path) -> dict[str, int]:
    """The N of `vidN` for each clip name, where the folder has the mapping."""
    numbers = {}
    for path in files_in(folder, "youtube_mapping.txt"):
        for line, name, number in read_spaced_pairs(read_text(path)):
            with reading(path, f"line {line}"):
                numbers[name] = int(number.lower().removeprefix("vid"))
    return numbers


def _read_by_split(paths: list[Path], numbers: dict[str, int], media: MediaIndex) -> Corpus:
    names = {f"vid{number}": name for name, number in numbers.items()}
    corpus = Corpus([])
    for path in paths:
        with reading(path, "its name"):
            split = parse_split(path.stem.split("_")[1])
        captions = defaultdict(list)
        for record in read_records(path):
            captions[record.video].append(record.caption)
        for video, texts in captions.items():
            file = media.file(video) or media.file(names.get(video, video))
            corpus.videos.append(Video(video, split, [Event(texts)], file))
    return corpus


def _read_descriptions(path: Path) -> dict[str, list[str]]:
    captions = defaultdict(list)
    for line, name, text in read_spaced_pairs(read_text(path)):
        with reading(path, f"line {line}"):
            captions[video_id(name)].append(caption_text(text))
    return captions


def _read_table(path: Path, language: str) -> dict[str, list[str]]:
    """Every listed clip, with its captions in one language, if it has any."""
    captions: dict[str, list[str]] = {}
    languages = set()
    text = read_text(path)
    header = find_header(text, lambda cells: set(map(squeezed, cells)) >= set(_COLUMNS))
    if header is None:
        raise VidlexError(f"{path}: no header row with the columns {', '.join(_COLUMNS)}.")
    for where, cells in read_table(path, text, header):
        row = {squeezed(heading): value for heading, value in cells.items()}
        languages.add(row["language"])
        with reading(path, where):
            name = f"{video_id(row['videoid'])}_{seconds(row['start']):g}_{seconds(row['end']):g}"
            texts = captions.setdefault(name, [])
            if row["language"].casefold() == language.casefold():
                texts.append(caption_text(row["description"]))
    if not any(captions.values()):
        raise VidlexError(
            f"{path} has no {language} captions; it has [{some(sorted(languages), 40)}]."
        )
    return captions
