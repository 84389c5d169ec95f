"""HMN as a captioner: the encoder, either generator, and the linguistic losses."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.core.errors import VidlexError
from vidlex.models.hmn.config import Config
from vidlex.models.hmn.encoder import Encoder, Level
from vidlex.models.hmn.lstm import LstmGenerator
from vidlex.models.hmn.transformer import TransformerGenerator
from vidlex.nn.linear import Linear
from vidlex.text.vocabulary import Vocabulary
from vidlex.training.captioner import Captioner
from vidlex.training.features import Reading
from vidlex.training.model import frequency_bias
from vidlex.training.packing import Packed
from vidlex.training.targets import Supervision

RELEASED_BATCH = 64  # the released weights suit cosine terms summed over this many


def match_nouns(cosines: Tensor, counts: np.ndarray) -> np.ndarray:
    """The best pairing in (captions, queries, nouns), as rows of caption, query and noun."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only training needs it

    pairs = [np.empty((0, 3), np.int64)]
    for caption, grid in enumerate(cosines.detach().cpu().nan_to_num().numpy()):
        queries, nouns = linear_sum_assignment(grid[:, : counts[caption]], maximize=True)
        pairs.append(np.array([[caption] * len(nouns), queries, nouns], np.int64).T)
    return np.concatenate(pairs)


def _entity_distance(guesses: Tensor, nouns: Tensor, counts: np.ndarray) -> Tensor:
    """The sum of cosine distances between each caption's nouns and the queries paired with them."""
    cosines = guesses @ nouns.mT  # (captions, queries, nouns)
    matched = np.zeros(cosines.shape, np.float32)
    matched[*match_nouns(cosines, counts).T] = 1
    return ((1 - cosines) * put(matched, cosines.device)).sum()


def _text_distance(guesses: Tensor, targets: Tensor) -> Tensor:
    """The sum of cosine distances between (captions, 1, width) guesses and their targets."""
    return (1 - (guesses[:, 0] * targets).sum(-1)).sum()


class Model(Captioner[Any]):
    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        if len(widths) != 3:
            raise VidlexError("HMN reads three streams, in this order: context, motion, objects.")
        frames = Reading("even", config.rows)
        self.readings = [frames, frames, Reading("set", config.objects)]
        self.encoder = Encoder(config, widths)
        self.generator: LstmGenerator | TransformerGenerator
        if config.generator == "lstm":
            self.generator = LstmGenerator(config, len(vocabulary))
            self.head = Linear(config.word_width, len(vocabulary))
            nn.init.uniform_(self.head.weight, -0.1, 0.1)
        else:
            self.generator = TransformerGenerator(config, len(vocabulary))
            self.head = Linear(config.width, len(vocabulary))
        self.head.bias.data = frequency_bias(vocabulary)

    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """The word loss is a mean over tokens, and each cosine term a mean over captions."""
        levels = self.encoder(features)
        each = self.token_losses(self.generator.start(levels), batch)
        # Batches are sorted by length, so each one's own mean would favour short captions.
        tokens = batch.captions * batch.usual_length if batch.usual_length else len(each)
        words = each.sum() / tokens
        distances = self._distances(levels, batch)
        config = self.config
        weights = {
            "entity": config.entity_weight,
            "predicate": config.predicate_weight,
            "sentence": config.sentence_weight,
        }
        linguistic = sum(weights[level] * distance for level, distance in distances.items())
        return {"loss": words + RELEASED_BATCH * linguistic, "words": words, **distances}

    def _distances(self, levels: Mapping[str, Level], batch: Packed) -> dict[str, Tensor]:
        wanted: Supervision = batch.supervision
        clips = put(batch.starts().nonzero()[:, 0], self.device)
        measures = {
            "entity": partial(_entity_distance, nouns=wanted.nouns, counts=wanted.noun_counts),
            "predicate": partial(_text_distance, targets=wanted.predicate),
            "sentence": partial(_text_distance, targets=wanted.sentence),
        }
        distances = {}
        with torch.autocast(clips.device.type, enabled=False):
            for name, level in levels.items():
                guesses = F.normalize(level.text.float(), dim=-1).index_select(0, clips)
                distances[name] = measures[name](guesses) / batch.captions
        return distances

    def start(self, features: Sequence[Tensor]) -> Any:
        return self.generator.start(self.encoder(features))

    def states(self, start: Any, batch: Packed) -> Tensor:
        states: Tensor = self.generator(start, batch)[0]
        return states

    def step(self, tokens: Tensor, state: Any) -> tuple[Tensor, Any]:
        states, _, state = self.generator.step(tokens, state)
        return self.head(states), state

    def select(self, state: Any, clips: Tensor, parents: Tensor) -> Any:
        return self.generator.select(state, clips, parents)

    def attention(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """For each part of the memory, the (clips, length, rows) attention behind each target."""
        weights = self.generator(self.start(features), batch, attention=True)[1]
        parts = self.generator.parts
        return dict(zip(parts, weights.split(list(parts.values()), -1), strict=True))
