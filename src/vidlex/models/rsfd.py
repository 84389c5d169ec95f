"""RSFD (Zhong et al., AAAI 2023): a small Transformer captioner with two aids for rare words.

Frequency-Aware Diffusion (FAD) blends each rare word's input embedding into that of the most
similar common word. The Divergent Semantic Supervisor (DSS) has each state predict its neighbours
too. With both off, this is the AR-B baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.errors import require_positive
from vidlex.models.cache import Cache, attend_to_words
from vidlex.models.captioner import Captioner, Packed, Reading
from vidlex.models.layers import Attention, Dropout, KeysValues, check_sizes, word_losses
from vidlex.text.frequency import HFT, LFT
from vidlex.text.vocabulary import PAD, Vocabulary


@dataclass(frozen=True)
class Config:
    """The defaults are the released sizes."""

    width: int = 512
    layers: int = 1
    heads: int = 8
    dropout: float = 0.5
    rows: int = 8
    fad: bool = True
    rule: Literal["ratio", "count"] = "ratio"
    window: int = 5  # 1 turns DSS off
    dss_weight: float = 0.3

    def __post_init__(self) -> None:
        require_positive(self, "layers", "window")
        check_sizes(self.width, self.heads, self.rows, self.dropout)
        if self.window % 2 == 0:
            raise ValueError("window must be odd")
        if self.dss_weight < 0:
            raise ValueError("dss_weight must be at least 0")


class HighwayEmbedding(nn.Module):
    def __init__(self, features: int, config: Config) -> None:
        super().__init__()
        self.embed = nn.Linear(features, config.width)
        self.candidate_and_gate = nn.Linear(config.width, 2 * config.width)
        self.dropout = Dropout(config.dropout)
        self.norm = nn.BatchNorm1d(config.width)

    def forward(self, rows: Tensor) -> Tensor:
        u = self.embed(rows.flatten(0, 1))  # (clips × rows, width)
        candidate, gate = self.candidate_and_gate(u).chunk(2, -1)
        mixed = torch.lerp(candidate.tanh(), u, gate.sigmoid())  # the gate weights u itself
        memory: Tensor = self.norm(self.dropout(mixed)).unflatten(0, rows.shape[:2])
        return memory


class FrequencyDiffusion(nn.Module):
    rare: Tensor
    common: Tensor

    def __init__(self, rare: list[int], common: list[int]) -> None:
        super().__init__()
        rare = rare if common else []
        self.register_buffer("rare", torch.tensor(rare, dtype=torch.long), persistent=False)
        self.register_buffer("common", torch.tensor(common, dtype=torch.long), persistent=False)

    @torch.no_grad()
    def hosts(self, table: Tensor) -> Tensor:
        """For each rare word, the common word with the largest dot product; ties to the lowest."""
        if not len(self.rare):
            return self.rare
        with torch.autocast(table.device.type, enabled=False):  # bfloat16 would manufacture ties
            similarity = table.index_select(0, self.rare) @ table.index_select(0, self.common).T
        return self.common[similarity.max(1).indices]

    def forward(self, table: Tensor) -> Tensor:
        """The table, with each host's row replaced by the mean of itself and its guests."""
        if not len(self.rare):
            return table
        hosts = self.hosts(table)
        sizes = table.new_ones(len(table)).index_add_(0, hosts, table.new_ones(len(hosts)))
        return table.index_add(0, hosts, table.index_select(0, self.rare)) / sizes[:, None]


class DecoderLayer(nn.Module):
    """As in the paper, there is no normalisation inside the layer."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.width
        self.words = Attention(width, config.heads)
        self.video = Attention(width, config.heads)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )
        self.dropout = Dropout(config.dropout)

    def forward(
        self, z: Tensor, past: KeysValues | Tensor, video: KeysValues
    ) -> tuple[Tensor, KeysValues]:
        recalled, words = attend_to_words(self.words, z, past)
        a = z + self.dropout(recalled)
        b = a + self.dropout(self.video(a, video))
        return self.dropout(b + self.dropout(self.feed_forward(b))), words


class State(NamedTuple):
    table: Tensor  # input embeddings after diffusion
    cache: Cache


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
        self.layers: Any = nn.ModuleList(DecoderLayer(config) for _ in range(config.layers))
        self.head = nn.Linear(width, len(vocabulary), bias=False)
        rare = vocabulary.ids_in(config.rule, LFT) if config.fad else []
        self.diffusion = FrequencyDiffusion(rare, vocabulary.ids_in(config.rule, HFT))
        # Made last, so that variants with one seed start from the same shared weights.
        self.neighbours = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in self.offsets)

    def _decode(
        self, tokens: Tensor, positions: Tensor, pasts: Sequence[KeysValues | Tensor], state: State
    ) -> tuple[Tensor, State]:
        z = self.norm(F.embedding(tokens, state.table, PAD) + self.positions(positions))
        h, words = self.dropout(z.to(state.cache.video[0][0].dtype)), []
        for layer, past, video in zip(self.layers, pasts, state.cache.video, strict=True):
            h, read = layer(h, past, video)
            words.append(read)
        return h, State(state.table, state.cache._replace(words=words))

    def states(self, start: State, batch: Packed) -> Tensor:
        biases = [batch.attention_bias()] * len(self.layers)
        return self._decode(batch.tokens, batch.positions, biases, start)[0]

    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """Summed over tokens and divided by the number of captions."""
        h = self.states(self.start(features), batch).flatten(0, 1)
        inputs, targets = [], []
        for offset, project in zip([0, *self.offsets], [None, *self.neighbours], strict=True):
            wanted = batch.targets_at(offset).flatten()
            real = (wanted != PAD).nonzero()[:, 0]
            inputs.append((project(h) if project else h).index_select(0, real))
            targets.append(wanted[real])
        each = word_losses(torch.cat(inputs), self.head.weight, torch.cat(targets)) / batch.captions
        words = each[: len(targets[0])].sum()
        if not self.offsets:
            return {"loss": words, "words": words}
        neighbours = each[len(targets[0]) :].sum() / len(self.offsets)
        loss = words + self.config.dss_weight * neighbours
        return {"loss": loss, "words": words, "neighbours": neighbours}

    def start(self, features: Sequence[Tensor]) -> State:
        streams = [encode(rows) for encode, rows in zip(self.encoders, features, strict=True)]
        memory = torch.cat(streams, 1)  # (clips, streams × rows, width)
        cache = Cache.start([layer.video.keys_values(memory) for layer in self.layers])
        return State(self.diffusion(self.embedding.weight), cache)

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        position = tokens.new_full((), state.cache.position)
        h, state = self._decode(tokens, position, state.cache.words, state)
        return self.head(h), state

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        return State(state.table, state.cache.select(clips, parents))

    def host_words(self) -> dict[str, str]:
        """Each rare word, and the common word that it diffuses into."""
        words, hosts = self.vocabulary.words, self.diffusion.hosts(self.embedding.weight)
        pairs = zip(self.diffusion.rare.tolist(), hosts.tolist(), strict=True)
        return {words[rare]: words[host] for rare, host in pairs}
