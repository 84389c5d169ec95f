"""Giving words vectors in the space of a stream's frames."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn

from vidlex.core.corpus import Clip
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import SPECIALS, Vocabulary
from vidlex.video.store import FeatureStore

MIN_MENTIONS = 6  # in the training captions, for a word to be a scene element

type Embed = Callable[[Sequence[str]], np.ndarray]


def place_scene_words(
    vocabulary: Vocabulary,
    table: nn.Embedding | nn.Linear,
    train: Sequence[Clip],
    store: FeatureStore,
    embed: Embed | None,
) -> tuple[np.ndarray, np.ndarray | float]:
    """A vector among the store's frames for each of `scene_candidates`, and that space's origin.

    `embed` is the text side of the model that made the frames, and the word `table` then starts
    from it too. Without one, a linear map fitted on the training clips stands in.
    """
    words = scene_candidates(vocabulary)
    if not embed:
        return word_prototypes(words, train, store)
    start_word_table(table, vocabulary, embed)
    return embed(words), 0.0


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


@torch.no_grad()
def start_word_table(
    embedding: nn.Embedding | nn.Linear, vocabulary: Vocabulary, embed: Embed
) -> None:
    """Set the words' rows to the leading components of their vectors, at the table's own scale."""
    centred = torch.from_numpy(embed(list(vocabulary.counts))).float()
    centred -= centred.mean(0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)
    rows = centred @ axes[:, : embedding.weight.shape[1]]
    scale = embedding.weight.std().item() / rows.std().clamp_min(1e-9)
    embedding.weight[len(SPECIALS) : len(SPECIALS) + len(rows), : rows.shape[1]] = scale * rows


def scene_candidates(vocabulary: Vocabulary) -> list[str]:
    """A prefix of the vocabulary, which is sorted by count."""
    words = [word for word, count in vocabulary.counts.items() if count >= MIN_MENTIONS]
    return words or list(vocabulary.counts)
