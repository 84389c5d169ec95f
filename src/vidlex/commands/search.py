"""`vidlex search`: a folder's videos, ranked by how well they match a sentence."""

from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vidlex.commands.caption import load_run
from vidlex.core.device import best_device
from vidlex.core.errors import SomeVideosFailed, VidlexError, some
from vidlex.core.tasks import RETRIEVAL
from vidlex.data.records import MAX_CAPTION_CHARACTERS
from vidlex.models.hgr import Model
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.graph import MAX_WORDS, Graph
from vidlex.models.hgr.objective import asker
from vidlex.models.hgr.preparation import parsed_roles
from vidlex.nn.matching import focused_scores, frozen_frames
from vidlex.text.tokens import tokenize
from vidlex.training.features import ClipFeatures, Reading
from vidlex.training.retrieval import frame_blocks
from vidlex.video.extraction import Extractors
from vidlex.video.frozen_text import FrozenText
from vidlex.video.index import FolderIndex
from vidlex.video.stream import MAX_FRAMES, Stream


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

    def __init__(self, folder: Path, run: Path | None) -> None:
        self.model: Model | None = None
        extractors = Extractors({"appearance": Stream("appearance").recipe()})
        if run:
            loaded, extractors = load_run(run, RETRIEVAL)
            self.model = loaded.model
        self.embed = FrozenText(next(iter(extractors.recipes.values())))
        self.index = FolderIndex(folder, extractors)

    @torch.inference_mode()
    def scores(self, words: list[str]) -> np.ndarray:
        """A query too long for the model is read in pieces, whose scores are averaged."""
        model = self.model
        if model and not model.space and not any(word in model.vocabulary.ids for word in words):
            raise VidlexError(
                f"The model knows none of the query's words: {some(words)}. Without a model, "
                "search takes any words."
            )
        if self.index.refresh() and self.index.rows:
            features = ClipFeatures.of([list(self.index.rows.values())], best_device())
            if model:
                self._gallery = Gallery(model, frame_blocks(features, model.readings))
            else:
                blocks = frame_blocks(features, [Reading("set", MAX_FRAMES)])
                self._frames = [frozen_frames(*block) for block in blocks]
        if not self.index.rows:
            return np.empty(0)

        pieces = [" ".join(piece) for piece in batched(words, MAX_WORDS)]
        if model:
            graphs = {text: Graph.build(roles) for text, roles in parsed_roles(pieces).items()}
            scores = self._gallery.scores(asker(model, graphs, self.embed)(pieces))
        else:
            sentences = torch.from_numpy(self.embed(pieces)).to(best_device())
            scores = (
                torch.cat([focused_scores(sentences, f) for f in self._frames], 1).cpu().numpy()
            )
        return np.average(scores, 0, [len(piece.split()) for piece in pieces])


@lru_cache(maxsize=2)
def _library(folder: Path, run: Path | None, saved: int) -> Library:
    """`saved` is in the key so that a run that was trained again is loaded again."""
    return Library(folder, run)
