"""Looking inside a trained HMN: what its queries match, and where its words attend."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch

from vidlex.core.corpus import Clip
from vidlex.models.hmn.method import entity_guesses
from vidlex.models.hmn.model import Model, match_nouns
from vidlex.training.features import ClipFeatures
from vidlex.training.packing import pack
from vidlex.training.targets import Targets

CPU = torch.device("cpu")


def query_table(
    model: Model, clips: Sequence[Clip], features: ClipFeatures, targets: Targets
) -> pd.DataFrame:
    """The nouns that Hungarian matching gives each query, over the clips' first captions."""
    captions = [clip.captions[0] for clip in clips]
    wanted = targets.supervisor(CPU)(captions)
    cosines = entity_guesses(model, features) @ wanted.nouns.mT
    pairs = match_nouns(cosines, wanted.noun_counts)
    rows = []
    for query in range(model.config.queries):
        own = pairs[pairs[:, 1] == query]
        nouns = Counter(targets.nouns(captions[caption])[noun] for caption, _, noun in own)
        commonest = ", ".join(f"{noun} ({count})" for noun, count in nouns.most_common(6))
        rows.append((query + 1, len(own), 100 * cosines[*own.T].mean().item(), commonest))
    return pd.DataFrame(rows, columns=["Query", "Matches", "Mean cosine (%)", "Commonest nouns"])


def query_names(model: Model, features: ClipFeatures, targets: Targets) -> list[str]:
    """For each query, the training noun that is nearest to its guess on the one clip."""
    nouns = sorted({place for places in targets.captions.values() for place in places[2:]})
    if not nouns:
        return [""] * model.config.queries
    table = torch.from_numpy(targets.embeddings[nouns]).float()
    nearest = (entity_guesses(model, features)[0] @ table.T).argmax(1)
    return [targets.strings[nouns[place]] for place in nearest.tolist()]


@torch.inference_mode()
def word_attention(model: Model, features: ClipFeatures, words: list[str]) -> dict[str, np.ndarray]:
    """For each module, the (words, rows) attention behind each word of the one clip's caption."""
    batch = pack([[model.vocabulary.encode(words)]], False)
    parts = model.attention(features(np.array([0]), model.readings), batch)
    return {name: parts[name][0, : len(words)].numpy() for name in model.config.levels}
