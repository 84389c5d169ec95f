"""Drawing the splits that a data set lacks, and keeping what was drawn.

A study makes one call:

    listed = read_annotations(folder, source)
    corpus = split_and_audit(
        listed, source.seed, audit=lambda drawn: audit(drawn, folder), store=Path("splits.json")
    )

Splits that the data gives are used as they are. A missing validation or test split is drawn from
the training videos. `audit` takes a corpus and returns what is usable of it; it is called again if
videos have to move because a split came out too small.

`store` is read if it exists, and written on every call that succeeds, even if nothing was drawn:

    {"format": 1, "seeds": {"0": {"cats/1.mp4": "train", "cats/2.mp4": "test"}}}

An entry outlives its video, so one that is removed and later restored returns to its split. Keep
the file between runs, and outside the user's data folder.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from vidlex.core.corpus import SPLITS, Corpus, Video
from vidlex.core.errors import VidlexError
from vidlex.core.files import read_versioned, write_json
from vidlex.data.minimum import MIN_CLIPS, require_splits
from vidlex.data.names import parse_name

FORMAT = 1
HELD_OUT = 0.15  # for validation, and as much again for test

type Assignment = dict[str, str]
"""The split of each video that was drawn, by its file, or by its id if it has none."""


def draw(seed: int, video: str) -> float:
    """A number in [0, 1) that depends on this video alone, so adding videos moves no other."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{video}".encode()).digest()[:6]) / 2**48


def split_and_audit(
    listed: Corpus,
    seed: int,
    audit: Callable[[Corpus], Corpus] = lambda corpus: corpus,
    store: Path | None = None,
) -> Corpus:
    """The audited corpus, with whichever of validation and test it lacked drawn from training.

    A video that `store` holds for this seed keeps its split. The others are drawn, and a few of
    them moved if the audit leaves a split too small. With a `store`, a split that is still too
    small is an error, and nothing is written.
    """
    listed = _with_a_test_split(listed)
    absent = [split for split in ("val", "test") if not listed.split(split)]
    drawable = listed.split("train") if absent else []
    history = _read_store(store)
    stored = history.get(str(seed), {})
    kept = _recall(stored, drawable, ["train", *absent])
    assignment = {_key(video): _drawn_split(seed, video, absent) for video in drawable} | kept

    while True:  # A moved video can be the copy of another, so each move is audited.
        corpus = audit(_assigned(listed, assignment, absent, seed))
        movable = [v for v in corpus.videos if _key(v) in assignment and _key(v) not in kept]
        moves = _moves_to_fill(corpus, movable, ["train", *absent], seed)
        if not moves:
            break
        assignment |= moves
        kept |= moves  # no video moves twice

    if store:
        require_splits(corpus, store if stored else None)
        if assignment:
            history[str(seed)] = dict(sorted((stored | assignment).items()))
        write_json(store, {"format": FORMAT, "seeds": dict(sorted(history.items()))}, indent=1)
    return corpus


def _key(video: Video) -> str:
    """Unlike its id, a video's path stays the same when a namesake is added in another folder."""
    return video.file or video.id


def _with_a_test_split(corpus: Corpus) -> Corpus:
    if corpus.split("test") or not corpus.split("val"):
        return corpus
    videos = [replace(v, split="test") if v.split == "val" else v for v in corpus.videos]
    note = "The data has no test split, so its validation videos serve as one."
    return replace(corpus, videos=videos, notes=[*corpus.notes, note])


def _drawn_split(seed: int, video: Video, absent: list[str]) -> str:
    share = int(draw(seed, video.id) / HELD_OUT)
    return absent[share] if share < len(absent) else "train"


def _assigned(listed: Corpus, assignment: Assignment, absent: list[str], seed: int) -> Corpus:
    videos = [
        replace(video, split=assignment[_key(video)])
        if absent and video.split == "train"
        else video
        for video in listed.videos
    ]
    corpus = replace(listed, videos=videos, notes=list(listed.notes))
    corpus.listed = {split: len(corpus.split(split)) for split in SPLITS}
    if absent:
        names = " and ".join({"val": "validation", "test": "test"}[split] for split in absent)
        corpus.notes.append(f"The {names} videos were drawn at random with seed {seed}.")
    return corpus


def _moves_to_fill(corpus: Corpus, movable: list[Video], drawn: list[str], seed: int) -> Assignment:
    """Moves that give each drawn split enough clips, from splits that can spare them."""
    clips = {split: len(corpus.clips(split)) for split in drawn}
    # A video given a split by the user may share its key with a copy in train.
    movable = [video for video in movable if video.split in drawn]
    movable.sort(key=lambda video: (video.split != "train", draw(seed, video.id)))
    moves: Assignment = {}
    for split in drawn:
        for video in movable:
            if clips[split] >= MIN_CLIPS:
                break
            size, origin = len(video.events), moves.get(_key(video), video.split)
            if clips[origin] - size >= MIN_CLIPS:
                moves[_key(video)] = split
                clips[origin] -= size
                clips[split] += size
    return moves


def _read_store(path: Path | None) -> dict[str, Assignment]:
    if path is None or not path.exists():
        return {}
    seeds = read_versioned(path, FORMAT).get("seeds")
    if not isinstance(seeds, dict) or not all(isinstance(a, dict) for a in seeds.values()):
        raise VidlexError(f"{path} is damaged. Restore it, or delete it to draw the splits afresh.")
    return seeds


def _recall(stored: Assignment, videos: list[Video], allowed: list[str]) -> Assignment:
    """The stored splits of these videos. One that was moved or converted is known by its name."""
    present = {_key(video) for video in videos}
    gone = defaultdict(set)
    for key, split in stored.items():
        if key not in present:
            gone[parse_name(key).parts[-1]].add(split)
    recalled = {}
    for key in present:
        namesakes = gone.get(parse_name(key).parts[-1], set())
        if key in stored:
            recalled[key] = stored[key]
        elif len(namesakes) == 1:
            [recalled[key]] = namesakes
    return {key: split for key, split in recalled.items() if split in allowed}
