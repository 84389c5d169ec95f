"""Embeddings of strings, kept on disk, since a large text encoder takes minutes on a CPU."""

from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

from vidlex.core.cache import Cache
from vidlex.core.progress import progress

CHUNK = 512  # strings embedded at once, and the most that a kill can lose


def remembered(
    texts: Sequence[str], embed: Callable[[Sequence[str]], np.ndarray], cache: Cache
) -> np.ndarray:
    """(texts, width) in float16. `cache` must belong to this encoder alone."""
    distinct = list(dict.fromkeys(texts))
    known = cache.read(distinct)
    missing = [text for text in distinct if text not in known]
    for chunk in progress(list(batched(missing, CHUNK)), "Embedding", "chunk"):
        vectors = embed(chunk).astype(np.float16)
        new = {text: {"vector": vector} for text, vector in zip(chunk, vectors, strict=True)}
        cache.write(new)
        known |= new
    return np.stack([known[text]["vector"] for text in texts])
