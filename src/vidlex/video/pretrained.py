"""Embedding text with the text side of a frozen image-text model."""

from collections.abc import Sequence
from functools import cache
from itertools import batched
from typing import Any

import numpy as np
import torch
import transformers

from vidlex.core.hub import loading
from vidlex.core.revisions import revision_of
from vidlex.video.extractors.sides import load_side
from vidlex.video.extractors.tensors import as_numpy


@cache
def has_text_side(name: str, revision: str) -> bool:
    with loading(name):
        config = transformers.AutoConfig.from_pretrained(name, revision=revision)
    return hasattr(config, "text_config")


@cache
def _text_side(name: str, revision: str) -> tuple[Any, Any]:
    with loading(name):
        if not has_text_side(name, revision):
            raise ValueError("it has no text side; use an image-text model such as SigLIP 2")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        return load_side(name, revision, "SiglipTextModel"), tokenizer


@torch.inference_mode()
def embed_text(texts: Sequence[str], name: str, revision: str | None = None) -> np.ndarray:
    """(texts, width), not normalised, in the space of the same model's appearance features."""
    model, tokenizer = _text_side(name, revision or revision_of(name))
    length = getattr(model.config, "text_config", model.config).max_position_embeddings
    embed = getattr(model, "get_text_features", model)
    parts = []
    for batch in batched(texts, 64):
        # SigLIP was trained on lower case, padded to full length, and reads the last position.
        lower = [text.lower() for text in batch]
        tokens = tokenizer(
            lower, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        ids = tokens["input_ids"].to(model.device)
        parts.append(as_numpy(embed(input_ids=ids).pooler_output))
    return np.concatenate(parts)
