"""Seeded splits, for data that comes without one."""

import hashlib

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError

HELD_OUT = 0.15  # for validation, and as much again for test


def draw(seed: int, video: str) -> float:
    """A number in [0, 1) that depends on this video alone, so adding videos moves no other."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{video}".encode()).digest()[:6]) / 2**48


def complete_splits(corpus: Corpus, seed: int) -> None:
    """Draw whichever of validation and test is absent from the training videos."""
    present = {video.split for video in corpus.videos}
    if "val" in present and "test" not in present:
        for video in corpus.split("val"):
            video.split = "test"
        present = present - {"val"} | {"test"}
        corpus.notes.append("The data has no test split, so its validation videos serve as one.")
    absent = [split for split in ("val", "test") if split not in present]
    for video in corpus.split("train"):
        if (share := int(draw(seed, video.id) / HELD_OUT)) < len(absent):
            video.split = absent[share]
    if absent:
        names = " and ".join({"val": "validation", "test": "test"}[split] for split in absent)
        corpus.notes.append(f"The {names} videos were drawn at random with seed {seed}.")


def require_splits(corpus: Corpus) -> None:
    """A study needs two clips in each split: CIDEr is always 0 on one."""
    for split, counts in corpus.coverage().items():
        if counts["clips"] < 2:
            raise VidlexError(
                f"The {split} split has {counts['clips']} usable clips, from "
                f"{counts['listed videos']} listed videos, and needs 2. Mend what the audit "
                "left out, add videos, give a split column, or change data.seed."
            )
