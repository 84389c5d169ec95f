"""What an extractor is, and how to get one by name."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from vidlex.video.store import Rows


class Extractor(Protocol):
    def __call__(self, pixels: np.ndarray) -> Rows:
        """Turn one clip's (frames, height, width, 3) uint8 into `features` and further columns.

        There is one row a frame, unless a `frame` column says which frame each row comes from.
        """


def load_extractor(recipe: dict[str, Any]) -> Extractor:
    name = recipe["extractor"]
    if name in ("scene", "blobs", "regions"):
        from vidlex.video import handmade

        return {"scene": handmade.scene, "blobs": handmade.blobs, "regions": handmade.regions}[name]
    from vidlex.video import pretrained  # torch and transformers take seconds to import

    kinds: dict[str, Callable[[str], Extractor]] = {
        "appearance": pretrained.Appearance,
        "motion": pretrained.Motion,
        "objects": pretrained.Objects,
    }
    return kinds[name](recipe["model"])
