"""`vidlex search`: a folder's videos, ranked by how well they match a sentence."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vidlex.commands.runs import extractors_of, name_skipped, open_run
from vidlex.core.device import best_device
from vidlex.core.errors import SomeVideosFailed, VidlexError
from vidlex.core.tasks import RETRIEVAL
from vidlex.data.records import MAX_CAPTION_CHARACTERS
from vidlex.models.method import RetrievalMethod
from vidlex.models.registry import find_method
from vidlex.text.tokens import tokenize
from vidlex.training.features import ClipFeatures
from vidlex.training.retrieval import frozen_searcher
from vidlex.video.extraction import Extractors
from vidlex.video.frozen_text import FrozenText
from vidlex.video.index import FolderIndex
from vidlex.video.stream import Stream

WORDS_AT_ONCE = 30  # of a query


def search(query: str, folder: str | Path, model: str | Path | None = None) -> list[dict[str, Any]]:
    """Every video under the folder as `{"video": path, "score": x}`, best first.

    Without a retrieval run as `model`, the frozen SigLIP 2 does the matching. If some videos cannot
    be read, the rest are still ranked, and `SomeVideosFailed` carries both.
    """
    if len(query) > MAX_CAPTION_CHARACTERS:
        raise VidlexError(f"The query is over the limit of {MAX_CAPTION_CHARACTERS:,} characters.")
    if not (words := tokenize(query)):
        raise VidlexError("The query has no words.")
    if not (folder := Path(folder)).is_dir():
        raise VidlexError(f"{folder} is not a folder.")
    weights = Path(model or "", "model.safetensors")
    saved = weights.stat().st_mtime_ns if model and weights.exists() else 0
    library = _library(folder.resolve(), Path(model).resolve() if model else None, saved)
    scores = library.scores(words)
    name_skipped({folder / name: why for name, why in library.index.skipped.items()})
    ranked = sorted(
        zip(library.index.rows, scores.tolist(), strict=True), key=lambda pair: -pair[1]
    )
    results = [{"video": str(folder / name), "score": score} for name, score in ranked]
    if failures := [f"{folder / name}: {why}" for name, why in library.index.failures.items()]:
        raise SomeVideosFailed(failures, results)
    if not results:
        raise VidlexError(f"{folder}: the folder has no videos")
    return results


class Library:
    """A folder's videos, encoded and kept in memory between queries."""

    def __init__(self, folder: Path, model: Path | None) -> None:
        self.run = open_run(model, RETRIEVAL) if model else None
        default = {"appearance": Stream("appearance").recipe()}
        extractors = extractors_of(self.run) if self.run else Extractors(default)
        self.embed = FrozenText(next(iter(extractors.recipes.values())))
        self.index = FolderIndex(folder, extractors)

    @torch.inference_mode()
    def scores(self, words: list[str]) -> np.ndarray:
        """A long query is read in pieces, whose scores are averaged."""
        if self.run:
            find_method(self.run.method).require_known(self.run.model, words)
        if self.index.refresh() and self.index.rows:
            self._search = self._searcher()
        if not self.index.rows:
            return np.empty(0)
        pieces = list(batched(words, WORDS_AT_ONCE))
        scores = self._search([" ".join(piece) for piece in pieces])
        return np.average(scores, 0, [len(piece) for piece in pieces])

    def _searcher(self) -> Callable[[Sequence[str]], np.ndarray]:
        frames = ClipFeatures.of([list(self.index.rows.values())], best_device())
        if not self.run:
            return frozen_searcher(frames, self.embed)
        method: RetrievalMethod = find_method(self.run.method)
        return method.searcher(self.run.model, frames, self.embed)


@lru_cache(maxsize=2)
def _library(folder: Path, run: Path | None, saved: int) -> Library:
    """`saved` is in the key so that a run that was trained again is loaded again."""
    return Library(folder, run)
