"""RSFD (Zhong et al., AAAI 2023): a small Transformer captioner with two aids for rare words.

Frequency-Aware Diffusion (FAD) blends each rare word's input embedding into that of the most
similar common word. The Divergent Semantic Supervisor (DSS) has each state predict its neighbours
too. With both off, this is the AR-B baseline.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.rsfd.config import Config
from vidlex.models.rsfd.diffusion import FrequencyDiffusion
from vidlex.nn.attention import Attention, KeysValues
from vidlex.nn.decoder import DecoderStack, DecoderState, Words, attend_to_words
from vidlex.nn.dropout import Dropout
from vidlex.nn.kv_cache import KVCache
from vidlex.nn.linear import Linear
from vidlex.nn.word_loss import word_losses
from vidlex.text.frequency import HFT, LFT
from vidlex.text.vocabulary import PAD, Vocabulary
from vidlex.training.captioner import Captioner
from vidlex.training.features import Reading
from vidlex.training.packing import Packed


class HighwayEmbedding(nn.Module):
    def __init__(self, features: int, config: Config) -> None:
        super().__init__()
        self.embed = Linear(features, config.width)
        self.candidate_and_gate = Linear(config.width, 2 * config.width)
        self.dropout = Dropout(config.dropout)
        self.norm = nn.BatchNorm1d(config.width)

    def forward(self, rows: Tensor) -> Tensor:
        u = self.embed(rows.flatten(0, 1))  # (clips × rows, width)
        candidate, gate = self.candidate_and_gate(u).chunk(2, -1)
        mixed = torch.lerp(candidate.tanh(), u, gate.sigmoid())  # the gate weights u itself
        memory: Tensor = self.norm(self.dropout(mixed)).unflatten(0, rows.shape[:2])
        return memory


class DecoderLayer(nn.Module):
    """As in the paper, there is no normalisation inside the layer."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.width
        self.words = Attention(width, config.heads)
        self.video = Attention(width, config.heads)
        self.feed_forward = nn.Sequential(
            Linear(width, 4 * width), nn.GELU("tanh"), Linear(4 * width, width)
        )
        self.dropout = Dropout(config.dropout)

    def forward(self, z: Tensor, bias: Tensor | None, cache: KVCache, video: KeysValues) -> Tensor:
        a = z + self.dropout(attend_to_words(self.words, z, bias, cache))
        b = a + self.dropout(self.video(a, video))
        h: Tensor = self.dropout(b + self.dropout(self.feed_forward(b)))
        return h


class State(NamedTuple):
    means: Tensor | None  # the common words' input embeddings after diffusion
    decoder: DecoderState


def _with_targets(states: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The states whose target is not PAD, and those targets."""
    real = (targets != PAD).nonzero()[:, 0]
    return states.index_select(0, put(real, states.device)), targets[real]


class Model(Captioner[State]):
    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        width, reach = config.width, config.window // 2
        self.readings = [Reading("parts", config.rows)] * len(widths)
        self.offsets = [k for k in range(-reach, reach + 1) if k]
        self.reads_eos = bool(self.offsets)

        self.encoders = nn.ModuleList(HighwayEmbedding(features, config) for features in widths)
        self.embedding = nn.Embedding(len(vocabulary), width, padding_idx=PAD)
        self.positions = nn.Embedding(vocabulary.max_words + 2, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(config.dropout)
        self.layers = DecoderStack(DecoderLayer(config) for _ in range(config.layers))
        self.head = Linear(width, len(vocabulary), bias=False)
        rare = vocabulary.ids_in(config.rule, LFT) if config.fad else []
        common = vocabulary.ids_in(config.rule, HFT)
        self.diffusion = FrequencyDiffusion(rare, common, len(vocabulary))
        # Made last, so that variants with one seed start from the same shared weights.
        self.neighbours = nn.ModuleList(Linear(width, width, bias=False) for _ in self.offsets)

    def start(self, features: Sequence[Tensor]) -> State:
        streams = [encode(rows) for encode, rows in zip(self.encoders, features, strict=True)]
        decoder = self.layers.start(torch.cat(streams, 1))  # (clips, streams × rows, width)
        return State(self.diffusion.means(self.embedding.weight), decoder)

    def _decode(self, words: Words, state: State) -> tuple[Tensor, State]:
        embedded = self.diffusion(words.tokens, self.embedding.weight, state.means)  # FAD
        z = self.norm(embedded + self.positions(words.positions))
        z = self.dropout(z.to(state.decoder.dtype))
        h, decoder = self.layers(z, words.bias, state.decoder)
        return h, State(state.means, decoder)

    def states(self, start: State, batch: Packed) -> Tensor:
        return self._decode(batch.inputs(self.device), start)[0]

    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """The word loss plus DSS's, each summed over tokens and divided by the captions."""
        h = self.states(self.start(features), batch).flatten(0, 1)
        predictions = [_with_targets(h, batch.targets.flatten()), *self._dss(h, batch)]
        # The words and their neighbours share the output layer, and so one matrix product.
        states, targets = (torch.cat(side) for side in zip(*predictions, strict=True))
        each = word_losses(states, self.head.weight, put(targets, h.device)) / batch.captions
        word_count = len(predictions[0][0])
        words = each[:word_count].sum()
        if not self.offsets:
            return {"loss": words, "words": words}
        neighbours = each[word_count:].sum()
        if not self.config.dss_sampling:
            neighbours = neighbours / len(self.offsets)
        loss = words + self.config.dss_weight * neighbours
        return {"loss": loss, "words": words, "neighbours": neighbours}

    def _dss(self, h: Tensor, batch: Packed) -> list[tuple[Tensor, Tensor]]:
        """For each offset, the projected states and the words that they predict there.

        One neighbour drawn for each state has, on average, the loss of the mean over all of them.
        """
        choices = torch.tensor(self.offsets or [0])
        drawn = choices[torch.randint(len(choices), (len(h),))]
        predictions = []
        for offset, project in zip(self.offsets, self.neighbours, strict=True):
            targets = batch.targets_at(offset).flatten()
            if self.config.dss_sampling:
                targets = targets.where(drawn == offset, PAD)
            states, targets = _with_targets(h, targets)
            predictions.append((project(states), targets))
        return predictions

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        h, state = self._decode(state.decoder.next_words(tokens), state)
        return self.head(h), state

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        return State(state.means, state.decoder.select(clips, parents))

    def host_words(self) -> dict[str, str]:
        """Each rare word, and the common word that it diffuses into."""
        words, hosts = self.vocabulary.words, self.diffusion.hosts(self.embedding.weight)
        pairs = zip(self.diffusion.rare.tolist(), hosts.tolist(), strict=True)
        return {words[rare]: words[host] for rare, host in pairs}
