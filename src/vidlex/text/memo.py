"""Embeddings of strings, kept on disk, since a large text encoder takes minutes on a CPU."""

import json
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from vidlex.core.files import atomic, fingerprint
from vidlex.core.progress import progress
from vidlex.text.embedding import Embed

CHUNK = 512  # strings in a file, and the most that a kill can lose


def remembered(texts: Sequence[str], embed: Embed, folder: Path) -> np.ndarray:
    """(texts, width) in float16. `folder` must belong to this encoder alone."""
    known: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "np") as file:
            known.update(
                zip(json.loads(file.metadata()["texts"]), file.get_tensor("vectors"), strict=True)
            )
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for chunk in progress(list(batched(missing, CHUNK)), "Embedding", "chunk"):
        vectors = embed(chunk).astype(np.float16)
        with atomic(folder / f"{fingerprint(chunk)}.safetensors") as partial:
            save_file({"vectors": vectors}, partial, {"texts": json.dumps(chunk)})
        known.update(zip(chunk, vectors, strict=True))
    return np.stack([known[text] for text in texts])
