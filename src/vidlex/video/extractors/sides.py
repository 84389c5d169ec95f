"""Loading the image side or the text side of an image-text model."""

from typing import Any

import transformers

from vidlex.core.hub import load_frozen
from vidlex.nn.fused import fuse


def load_side(name: str, revision: str | None, side: str) -> Any:
    """Of a SigLIP, whose text side is three quarters of its weights, only one. Others whole."""
    if transformers.AutoConfig.from_pretrained(name, revision=revision).model_type != "siglip":
        return load_frozen(transformers.AutoModel, name, revision)
    tower = load_frozen(getattr(transformers, side), name, revision)
    fuse(tower)
    return tower
