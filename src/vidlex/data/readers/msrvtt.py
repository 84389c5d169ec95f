"""MSR-VTT (Xu et al., 2016): the official annotations, zipped or not, and the 1k-A list."""

from pathlib import Path

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.core.errors import VidlexError
from vidlex.data.documents import files_in
from vidlex.data.media import MediaIndex
from vidlex.data.records import read_records
from vidlex.data.source import Source
from vidlex.data.values import parse_split

PATTERNS = ("*videodatainfo*.json", "*videodatainfo*.zip", "train_val_annotation.zip")


def read(folder: Path, source: Source, media: MediaIndex) -> Corpus:
    videos: dict[tuple[str, str], Video] = {}
    for path in files_in(folder, *PATTERNS):
        in_file: dict[tuple[str, str], Video] = {}
        for record in read_records(path, for_training=True):
            if record.split is None:
                raise VidlexError(
                    f"{path}, {record.where}: {record.video} is not in the file's list of videos"
                )
            if (key := (record.video, parse_split(record.split))) not in in_file:
                in_file[key] = Video(*key, [Event([])], file=media.file(record.video))
            in_file[key].events[0].captions.append(record.caption)
        videos = in_file | videos  # a zip and its unpacked copy count once

    lists = files_in(folder, "*JSFUSION_test.csv")
    queries = {record.video: record.caption for path in lists for record in read_records(path)}
    corpus = Corpus(list(videos.values()))
    for video in corpus.videos:
        video.query = queries.get(video.id)
    if source.splits == "1k-A":
        if not queries:
            raise VidlexError(f"{folder}: the 1k-A split needs MSRVTT_JSFUSION_test.csv.")
        for video in corpus.split("test"):
            video.split = "test" if video.id in queries else "train"
        corpus.notes.append("1k-A split: official test clips outside the list are trained on.")
    return corpus
