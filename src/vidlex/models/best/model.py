"""This project's own captioner: a small Transformer with the additions that validation kept.

It reads the frames, their mean, and the scene words: those that the frames' image-text model finds
in them. It is also told each training caption's grade, which says how well the clip's other
captions agree with it, and is asked for the best grade when it writes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.best.config import Config
from vidlex.models.best.consensus import consensus
from vidlex.models.best.precedents import Precedents
from vidlex.nn.decoder import DecoderState, Words
from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear
from vidlex.nn.prenorm import PreNormDecoder, scaled_embedding
from vidlex.text.scripts import is_character
from vidlex.text.tokens import FUNCTION_WORDS
from vidlex.text.vocabulary import SPECIALS, Vocabulary
from vidlex.training.captioner import Captioner
from vidlex.training.features import Reading
from vidlex.training.model import frequency_bias
from vidlex.training.packing import Packed
from vidlex.training.word_placement import scene_candidates

GRADE_PACE = 8  # a grade's vector starts at zero, and must grow to the size of a word's


class StreamEncoder(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, features: int, config: Config) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(()))
        self.each, self.whole = Linear(features, config.width), Linear(features, config.width)
        self.dropout = Dropout(config.input_dropout)

    def calibrate(self, rows: Tensor) -> None:
        units = F.normalize(rows.float(), dim=-1).flatten(0, -2)
        self.mean.copy_(units.mean(0))
        self.spread.copy_((units - self.mean).std().clamp_min(1e-4))

    def standardised(self, rows: Tensor) -> Tensor:
        return (F.normalize(rows, dim=-1) - self.mean) / self.spread

    def direction(self, rows: Tensor) -> Tensor:
        """(clips, features), of unit length: how a clip differs from the average one."""
        return F.normalize(self.standardised(rows).mean(1), dim=-1)

    def forward(self, rows: Tensor) -> Tensor:
        """(clips, rows + 1, width)."""
        whole = self.whole(self.dropout(self.direction(rows)[:, None] * rows.shape[-1] ** 0.5))
        return torch.cat([self.each(self.dropout(self.standardised(rows))), whole], 1)


def _content_words(vocabulary: Vocabulary) -> Tensor:
    """A mask. A Thai or Chinese character is only a part of a word, and must be free to recur."""
    characters = filter(is_character, vocabulary.words) if vocabulary.splits_scripts else ()
    others = FUNCTION_WORDS.union(characters)
    return torch.tensor([word not in others for word in vocabulary.words])


class State(NamedTuple):
    decoder: DecoderState
    grades: Tensor  # (clips, 1)


class Model(Captioner[State], PreNormDecoder):
    lexicon: Tensor  # a vector for each candidate word, in the first stream's space

    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        width = config.width
        candidates = len(scene_candidates(vocabulary)) if config.scene_words else 0
        self.readings = [Reading("parts", config.rows)] * len(widths)
        self.encoders: Any = nn.ModuleList(StreamEncoder(features, config) for features in widths)
        self.register_buffer("lexicon", torch.zeros(candidates, widths[0]))
        self.ranks = nn.Parameter(0.3 * torch.randn(min(config.scene_words, candidates), width))
        self.memory_norm = nn.LayerNorm(width)

        # One table embeds and predicts words, so that a scene word is easy to copy.
        self.head = Linear(width, len(vocabulary))
        nn.init.normal_(self.head.weight, std=width**-0.5)
        self.head.bias.data.copy_(frequency_bias(vocabulary))
        self.grades = nn.Parameter(torch.zeros(config.grades, width))
        self.add_decoder(width, config.heads, config.layers, config.dropout)
        if not config.repeats:
            self.once = _content_words(vocabulary)
        self.precedents = Precedents() if config.consensus else None

    def calibrate(self, features: Sequence[Tensor], word_vectors: np.ndarray) -> None:
        """From the training clips, and a vector for each of `scene_candidates`."""
        for encoder, rows in zip(self.encoders, features, strict=True):
            encoder.calibrate(rows)
        if len(self.lexicon):
            words = F.normalize(put(word_vectors, self.device).float())
            words -= words.mean(0)
            # Scaled so that each word's match varies equally over the clips.
            directions = self.encoders[0].direction(features[0])
            variances = (words @ (directions.T @ directions / len(directions)) * words).sum(1)
            self.lexicon.copy_(words / variances.clamp_min(1e-8).sqrt()[:, None])

    def signature(self, features: Sequence[Tensor]) -> Tensor:
        """(clips, width), of unit length: what similar clips are found by."""
        pairs = zip(self.encoders, features, strict=True)
        return F.normalize(torch.cat([encoder.direction(rows) for encoder, rows in pairs], 1))

    def scene_words(self, rows: Tensor) -> Tensor:
        """(clips, scene words) ids, best first."""
        matches: Tensor = self.encoders[0].direction(rows) @ self.lexicon.T
        return matches.topk(len(self.ranks)).indices + len(SPECIALS)

    def start(self, features: Sequence[Tensor]) -> State:
        parts = [encode(rows) for encode, rows in zip(self.encoders, features, strict=True)]
        words = scaled_embedding(self.scene_words(features[0]), self.head.weight)
        words = self.dropout(words) + self.ranks
        memory = self.memory_norm(torch.cat([*parts, words.to(parts[0].dtype)], 1))
        best_grade = memory.new_zeros(len(memory), 1, dtype=torch.long)
        return State(self.layers.start(memory), best_grade)

    def start_each_grade(self, features: Sequence[Tensor]) -> State:
        """Of one clip: as if it were several, each asked for another grade."""
        grades = torch.arange(len(self.grades), device=self.device)[:, None]
        same = torch.zeros_like(grades)
        return State(self.start(features).decoder.select(same[:, 0], same), grades)

    def _decode(self, words: Words, state: State) -> tuple[Tensor, State]:
        grades = GRADE_PACE * F.embedding(state.grades, self.grades)
        x, decoder = self.decode(words, self.head.weight, state.decoder, grades)
        return x, State(decoder, state.grades)

    def states(self, start: State, batch: Packed) -> Tensor:
        if batch.supervision is not None:  # each caption's grade, spread over its tokens
            captions = batch.starts().flatten().cumsum(0).view(batch.tokens.shape) - 1
            start = State(start.decoder, put(batch.supervision[captions], self.device))
        return self._decode(batch.inputs(self.device), start)[0]

    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        return {"loss": self.token_losses(self.start(features), batch).sum() / batch.captions}

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        x, state = self._decode(state.decoder.next_words(tokens), state)
        return self.head(x), state

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        return State(state.decoder.select(clips, parents), state.grades[clips])

    def reconsider(self, features: Sequence[Tensor], likeliest: list[str]) -> list[str]:
        return consensus(self, features, likeliest) if self.precedents else likeliest
