"""HMN as a captioner: the encoder, either generator, and the linguistic losses."""

from collections.abc import Mapping, Sequence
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


class Model(Captioner[Any]):
    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        if len(widths) != 3:
            raise VidlexError("HMN reads three streams, in this order: context, motion, objects.")
        self.readings = [*[Reading("even", config.rows)] * 2, Reading("set", config.objects)]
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
        words = each.sum() / (
            batch.captions * batch.usual_length if batch.usual_length else len(each)
        )
        distances = self._distances(levels, batch)
        weighted = (getattr(self.config, f"{name}_weight") * d for name, d in distances.items())
        return {"loss": words + RELEASED_BATCH * sum(weighted), "words": words, **distances}

    def _distances(self, levels: Mapping[str, Level], batch: Packed) -> dict[str, Tensor]:
        wanted: Supervision = batch.supervision
        clips = put(batch.starts().nonzero()[:, 0], self.device)
        distances = {}
        with torch.autocast(clips.device.type, enabled=False):
            for name, level in levels.items():
                guess = F.normalize(level.text.float(), dim=-1).index_select(0, clips)
                if name == "entity":
                    cosines = guess @ wanted.nouns.mT
                    matched = np.zeros(cosines.shape, np.float32)
                    matched[*match_nouns(cosines, wanted.noun_counts).T] = 1
                    total = ((1 - cosines) * put(matched, self.device)).sum()
                else:
                    total = (1 - (guess[:, 0] * getattr(wanted, name)).sum(-1)).sum()
                distances[name] = total / batch.captions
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
        weights = weights.mean(2) if weights.dim() == 4 else weights  # over heads
        parts = self.generator.parts
        return dict(zip(parts, weights.split(list(parts.values()), -1), strict=True))
