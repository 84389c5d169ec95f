"""A video's captions, in the space of an image-text model's frames."""

from collections.abc import Sequence

import numpy as np

from vidlex.video.pretrained import embed_text
from vidlex.video.rows import Extractor, Rows


def load(name: str, revision: str) -> Extractor:
    def extract(events: Sequence[Sequence[str]]) -> Rows:
        """One row a caption, in the order given; `event` says whose it is."""
        texts = [text for captions in events for text in captions]
        event = np.repeat(np.arange(len(events)), [len(captions) for captions in events])
        return {"features": embed_text(texts, name, revision).astype(np.float16), "event": event}

    return extract
