"""The user's own data: a folder of videos and their captions."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from vidlex.core.corpus import Corpus, Span, Video
from vidlex.core.errors import VidlexError, some
from vidlex.data.media import MediaIndex
from vidlex.data.names import is_absolute, parse_name
from vidlex.data.readers.own_files import Annotations, find_annotations, split_of_file
from vidlex.data.readers.own_splits import (
    Splits,
    folder_splits,
    listed_splits,
    meaning_of_eval,
    refuse_splits_within_videos,
)
from vidlex.data.records import Record, events_of, records_of
from vidlex.data.source import Source
from vidlex.data.values import EVAL

type ByVideo = dict[str, list[Record]]
"""Records by their video's file, or by its name where the folder has no such file."""


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    annotations = find_annotations(folder, source.captions, media)
    main = annotations.captions[0].path
    corpus = Corpus([])
    records = _read_captions(annotations, folder, source, media)
    splits = _given_splits(records, annotations, media, corpus.notes)
    refuse_splits_within_videos(splits, main)
    eval_split = meaning_of_eval({split for named in splits.values() for split in named}, main)

    for video, name in _ids(records).items():
        for split in splits[video]:
            events = events_of(r for r in records[video] if r.split in (None, split))
            file = video if video in media.places else None
            corpus.videos.append(Video(name, eval_split if split == EVAL else split, events, file))
    if annotations.unread:
        unread = some(path.relative_to(folder).as_posix() for path in annotations.unread)
        corpus.notes.append(f"The captions are those of {main.name}. Not read: {unread}.")
    return corpus


def _read_captions(
    annotations: Annotations, folder: Path, source: Source, media: MediaIndex
) -> ByVideo:
    by_video: ByVideo = defaultdict(list)
    alone = len(annotations.captions) == 1 and not annotations.splits
    for sheet in annotations.captions:
        records = records_of(sheet, known=media, language=source.language, for_training=True)
        # One file may be spelt in several ways, and is still one video.
        files = media.files([record.video for record in records], sheet.path)
        of_file = None if alone else split_of_file(sheet.path, folder)
        # test.csv may repeat rows of captions.csv, and then only gives their split.
        earlier = {
            _content(video, record): number
            for video, group in by_video.items()
            for number, record in enumerate(group)
        }
        for record in records:
            video = files.get(record.video, record.video)
            if of_file and not record.split:
                record = record._replace(split=of_file)
            twin = earlier.get(_content(video, record))
            if twin is not None and by_video[video][twin].split in (None, record.split):
                by_video[video][twin] = by_video[video][twin]._replace(split=record.split)
            else:
                by_video[video].append(record)
    return by_video


def _content(video: str, record: Record) -> tuple[str, Span, str]:
    """What makes two rows the same, however their captions are spaced."""
    return video, record.span, " ".join(record.caption.split())


def _given_splits(
    records: ByVideo, annotations: Annotations, media: MediaIndex, notes: list[str]
) -> Splits:
    """Every video's splits. All are in train if the user gave none."""
    in_rows = {
        video: named
        for video, group in records.items()
        if (named := list(dict.fromkeys(record.split for record in group if record.split)))
    }
    in_lists = listed_splits(annotations.splits, records, media.folder, notes)
    in_folders = folder_splits(records, media, notes)
    main = annotations.captions[0].path
    lists = some(sheet.path.name for sheet in annotations.splits)
    if differ := [v for v in in_rows if v in in_lists and not set(in_rows[v]) & set(in_lists[v])]:
        raise VidlexError(
            f"{main} and {lists} give different splits for {some(differ)}. Remove one of them."
        )
    written = in_lists | in_rows
    if moved := [v for v in written if v in in_folders and written[v] != in_folders[v]]:
        names = some(parse_name(video).parts[-1] for video in moved)
        notes.append(f"The split written for {names} is used, and not that of the folder.")

    splits = in_folders | written
    given = {split for named in splits.values() for split in named}
    # Files that list only the held-out videos leave the rest for training.
    rest_train = "train" not in given and (len(annotations.captions) > 1 or bool(in_lists))
    for video, group in records.items():
        is_missing = bool(media.places) and video not in media.places  # the audit leaves it out
        if video not in splits and splits and not rest_train and not (is_missing and not in_rows):
            origin = "their rows" if in_rows else lists or "their folders"
            raise VidlexError(
                f"{main}, {group[0].where}: {group[0].video} has no split, and other videos have "
                f"one from {origin}. Give it one too."
            )
    return {video: splits.get(video, ["train"]) for video in records}


def _ids(videos: Collection[str]) -> dict[str, str]:
    """A video's id is its file's name without the suffix, or its path where names collide."""
    by_name = defaultdict(list)
    for video in videos:
        by_name[parse_name(video).parts[-1]].append(video)
    return {
        video: name if len(group) == 1 else _path_as_id(video, group)
        for name, group in by_name.items()
        for video in group
    }


def _path_as_id(video: str, namesakes: list[str]) -> str:
    """Ids reach reports, so an absolute path is cut to the ending that no namesake has."""
    if not is_absolute(video):
        return unicodedata.normalize("NFC", video)
    parts, suffix, _ = parse_name(video)
    others = [parse_name(other) for other in namesakes if other != video]
    others = [other for other in others if other.suffix == suffix]
    length = 1
    while length < len(parts) and any(other.parts[-length:] == parts[-length:] for other in others):
        length += 1
    return "/".join(parts[-length:]) + suffix
