"""The splits that a user gave: in a column, in other files, or by the videos' folders."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from pathlib import Path

from vidlex.core.errors import VidlexError, some
from vidlex.data.columns.splits import read_splits
from vidlex.data.columns.videos import read_videos
from vidlex.data.media import MediaIndex
from vidlex.data.names import Videos, is_absolute, parse_name
from vidlex.data.readers.own_files import is_called_after_splits, split_of_file, split_of_folders
from vidlex.data.sheet import Sheet
from vidlex.data.values import EVAL

type Splits = dict[str, list[str]]
"""Each video's splits. More than one is a leak, which the audit names."""


def listed_splits(
    sheets: Iterable[Sheet], videos: Collection[str], folder: Path, notes: list[str]
) -> Splits:
    """From files such as splits.csv, or train.txt and test.txt. Notes what matches no video."""
    known = Videos(videos)
    splits: Splits = defaultdict(list)
    for sheet in sheets:
        names = read_videos(sheet, known)
        matched = known.match(names, sheet.path)
        if unknown := [name for name in dict.fromkeys(names) if name not in matched]:
            if matched:
                ids = some(parse_name(name).parts[-1] for name in unknown)
                notes.append(f"{sheet.path.name} lists videos that have no captions: {ids}.")
            elif is_called_after_splits(sheet.path):
                raise VidlexError(
                    f"{sheet.path} lists {some(unknown, 3)}, and the captions are of "
                    f"{some(videos, 3)}. Name the videos alike in both, or remove the file."
                )
            else:
                notes.append(f"{sheet.path.name} is not used, as it lists no captioned video.")
        of_file = split_of_file(sheet.path, folder)
        for name, of_row in zip(names, read_splits(sheet), strict=True):
            split = of_row or of_file
            if split and name in matched and split not in splits[matched[name]]:
                splits[matched[name]].append(split)
    return splits


def folder_splits(videos: Collection[str], media: MediaIndex, notes: list[str]) -> Splits:
    """From folders such as train/ and test/. A lone train/ may be about railways, and is none."""
    folders = {
        video: [parse_name(path).parts[:-1] for path in media.places.get(video, [video])]
        for video in videos
    }
    # An absolute path is left only where no file matched it. A folder that all such paths share,
    # as /home/dev might be, is no split.
    absolute = list(filter(is_absolute, videos))
    levels = zip(*(folders[video][0] for video in absolute), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    for video in absolute:
        folders[video] = [folders[video][0][shared:]]

    splits: Splits = {}
    for video in videos:
        found = set(map(split_of_folders, folders[video]))
        if named := sorted(filter(None, found)):
            splits[video] = named
    present = [video for video in videos if video in media.places] or videos
    if len({tuple(splits.get(video, ())) for video in present}) == 1:
        return {}  # a folder that holds every video, such as test_videos/, divides nothing
    if all(named == ["train"] for named in splits.values()):
        notes.append("The folder train is taken for no split, as none is called val or test.")
        return {}
    return splits


def meaning_of_eval(splits: Collection[str], where: Path) -> str:
    """`eval` is the validation split, unless there is one already."""
    if {EVAL, "val", "test"} <= set(splits):
        raise VidlexError(f"{where}: the split 'eval' stands beside val and test. Call it either.")
    return "test" if "val" in splits else "val"


def refuse_splits_within_videos(splits: Splits, where: Path) -> None:
    """A few videos in two splits are leaks to name. Most of them mean another kind of split."""
    trained = [video for video, named in splits.items() if "train" in named]
    shared = [video for video in trained if len(splits[video]) > 1]
    if 2 * len(shared) > len(trained):
        raise VidlexError(
            f"{where}: {some(shared)} have some rows in train and others in val or test. The "
            "segments and captions of a video show the same footage, so a split must hold whole "
            "videos. Give each video one split, or give none to have them drawn."
        )
