"""Text in the space of a stream's frames, where an image-text model made them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vidlex.core.errors import VidlexError
from vidlex.text.memo import remembered
from vidlex.video.extraction import recipe_key


class FrozenText:
    """False if the stream has no text side. With a `cache`, each string is embedded only once."""

    def __init__(self, recipe: Mapping[str, Any], cache: Path | None = None) -> None:
        self.model = recipe["model"] if recipe["extractor"] == "appearance" else None
        self._cache = cache

    def __bool__(self) -> bool:
        if not self.model:
            return False
        from vidlex.video.pretrained import has_text_side  # transformers takes seconds to import

        return has_text_side(self.model)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if not self.model:
            raise VidlexError("These features come from no image-text model.")
        if self._cache is None:
            return self._embed(texts)
        folder = self._cache / "texts" / recipe_key({"model": self.model})
        return remembered(texts, self._embed, folder)

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        from vidlex.video.pretrained import embed_text

        return embed_text(texts, self.model or "")
