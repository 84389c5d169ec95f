"""The least data on which a study can run."""

from pathlib import Path

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError

MIN_CLIPS = 2  # in each split, since CIDEr is always 0 on one


def shortage(corpus: Corpus) -> str | None:
    """Which split has too few clips, in words, if one has."""
    for split, counts in corpus.coverage().items():
        if counts["clips"] < MIN_CLIPS:
            return (
                f"The {split} split has {counts['clips']} usable clips, from "
                f"{counts['listed videos']} listed videos, and needs {MIN_CLIPS}. Mend what the "
                "audit left out, or add videos."
            )
    return None


def require_splits(corpus: Corpus, store: Path | None = None) -> None:
    if message := shortage(corpus):
        redraw = f" To draw all videos afresh, delete {store.name}." if store else ""
        raise VidlexError(message + redraw)
