"""Text in the space of a stream's frames, where an image-text model made them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from vidlex.core.cache import Cache
from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint
from vidlex.text.memo import remembered
from vidlex.video.extractor import kind_of
from vidlex.video.identity import Recipe, identity, model_of


class FrozenText:
    """False if the stream has no text side. With a `cache`, each string is embedded only once."""

    def __init__(self, recipe: Recipe, cache: Path | None = None) -> None:
        self.model = recipe["model"] if kind_of(recipe["extractor"]).embeds_images else None
        self._recipe, self._cache = recipe, cache

    @cached_property
    def _name_and_revision(self) -> tuple[str, str]:
        """Those of the model that made the stream's frames."""
        if not self.model or not (found := model_of(self._recipe)):
            raise VidlexError("These features come from no image-text model.")
        return found

    def __bool__(self) -> bool:
        if not self.model:
            return False
        from vidlex.video.pretrained import has_text_side  # transformers takes seconds to import

        return has_text_side(*self._name_and_revision)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if self._cache is None:
            return self._embed(texts)
        name, _ = self._name_and_revision
        key = fingerprint(identity({**self._recipe, "extractor": "text", "model": name}))
        return remembered(texts, self._embed, Cache(self._cache / "texts" / f"{key}.sqlite"))

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        name, revision = self._name_and_revision
        from vidlex.video.pretrained import embed_text

        return embed_text(texts, name, revision)
