"""Placing words among the frames, where no image-text model does."""

from collections.abc import Sequence

import numpy as np

from vidlex.data.corpus import Clip
from vidlex.text.tokens import tokenize
from vidlex.video.store import FeatureStore


def word_prototypes(
    words: Sequence[str], clips: Sequence[Clip], store: FeatureStore
) -> tuple[np.ndarray, np.ndarray]:
    """For each word, a ridge regression from a clip's mean frame to the share of its captions that
    use it. Returns their weights, and the mean frame."""
    frames = np.stack([store.clip(clip)["features"].mean(0, dtype=np.float64) for clip in clips])
    origin, places = frames.mean(0), {word: number for number, word in enumerate(words)}
    frames -= origin
    sums = np.zeros((len(words), len(origin)))
    for frame, clip in zip(frames, clips, strict=True):
        for text in clip.captions:
            used = [places[word] for word in set(tokenize(text)) if word in places]
            sums[used] += frame / len(clip.captions)
    scatter = frames.T @ frames
    penalty = max(scatter.trace() / len(origin), 1e-9)
    return np.linalg.solve(scatter + penalty * np.eye(len(origin)), sums.T).T, origin
