"""Looking inside a trained HMN: what its queries match, and where its words attend."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F

from vidlex.core.corpus import Clip
from vidlex.models.hmn.model import Model, match_nouns
from vidlex.training.features import ClipFeatures
from vidlex.training.packing import pack
from vidlex.training.targets import Targets

CPU = torch.device("cpu")


@torch.inference_mode()
def _guesses(model: Model, features: ClipFeatures, clips: np.ndarray) -> torch.Tensor:
    """Each query's unit-length guess at a noun: (clips, queries, text width)."""
    return F.normalize(model.encoder(features(clips, model.readings))["entity"].text, dim=-1)


def query_table(
    model: Model, clips: Sequence[Clip], features: ClipFeatures, targets: Targets
) -> pd.DataFrame:
    """The nouns that Hungarian matching gives each query, over the clips' first captions."""
    captions = [clip.captions[0] for clip in clips]
    wanted = targets.supervisor(CPU)(captions)
    cosines = _guesses(model, features, np.arange(len(clips))) @ wanted.nouns.mT
    pairs = match_nouns(cosines, wanted.noun_counts)
    rows = []
    for query in range(model.config.queries):
        own = pairs[pairs[:, 1] == query]
        nouns = Counter(targets.nouns(captions[caption])[noun] for caption, _, noun in own)
        commonest = ", ".join(f"{noun} ({count})" for noun, count in nouns.most_common(6))
        rows.append((query + 1, len(own), 100 * cosines[*own.T].mean().item(), commonest))
    return pd.DataFrame(rows, columns=["Query", "Matches", "Mean cosine (%)", "Commonest nouns"])


def query_likeness(model: Model, features: ClipFeatures) -> float:
    """The mean cosine between two different queries' guesses at one clip."""
    guesses = _guesses(model, features, np.arange(len(features)))
    different = ~torch.eye(guesses.shape[1], dtype=torch.bool)
    return (guesses @ guesses.mT)[:, different].mean().item()


def query_names(model: Model, features: ClipFeatures, clip: int, targets: Targets) -> list[str]:
    """For each query, the training noun that is nearest to its guess on this clip."""
    nouns = sorted({place for places in targets.captions.values() for place in places[2:]})
    if not nouns:
        return [""] * model.config.queries
    table = torch.from_numpy(targets.embeddings[nouns]).float()
    nearest = (_guesses(model, features, np.array([clip]))[0] @ table.T).argmax(1)
    return [targets.strings[nouns[place]] for place in nearest.tolist()]


@torch.inference_mode()
def word_attention(
    model: Model, features: ClipFeatures, clip: int, words: list[str]
) -> dict[str, np.ndarray]:
    """For each module, the (words, rows) attention from which each word was predicted."""
    batch = pack([[model.vocabulary.encode(words)]], False)
    parts = model.attention(features(np.array([clip]), model.readings), batch)
    return {name: parts[name][0, : len(words)].numpy() for name in model.config.levels}
