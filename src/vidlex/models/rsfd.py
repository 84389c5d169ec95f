"""RSFD (Zhong et al., AAAI 2023): a small Transformer captioner with two aids for rare words.

Frequency-Aware Diffusion (FAD) blends each rare word's input embedding into that of the most
similar common word. The Divergent Semantic Supervisor (DSS) has each state predict its neighbours
too. With both off, this is the AR-B baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.errors import require_positive
from vidlex.models.captioner import Captioner, Packed
from vidlex.models.layers import Attention, Dropout, KeysValues, word_losses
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
        require_positive(self, "width", "layers", "heads", "window")
        if self.window % 2 == 0:
            raise ValueError("window must be odd")
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and below 1")
        if self.rows < 2 or self.dss_weight < 0:
            raise ValueError("rows must be at least 2, and dss_weight at least 0")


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
        self, z: Tensor, words: KeysValues, video: KeysValues, bias: Tensor | None = None
    ) -> Tensor:
        """`z` is (clips, n, width): n tokens of a packed row, or the last token of n hypotheses."""
        by_sequence = z.view(len(words[0]), -1, z.shape[-1])
        a = z + self.dropout(self.words(by_sequence, words, bias)).view(z.shape)
        b = a + self.dropout(self.video(a, video))
        h: Tensor = self.dropout(b + self.dropout(self.feed_forward(b)))
        return h


class State(NamedTuple):
    table: Tensor  # input embeddings after diffusion
    video: list[KeysValues]  # for each layer, by clip
    words: list[KeysValues]  # for each layer, by hypothesis
    position: int


class Model(Captioner[State]):
    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        width, reach = config.width, config.window // 2
        self.rows = config.rows
        self.offsets = [k for k in range(-reach, reach + 1) if k]
        self.reads_eos = bool(self.offsets)

        self.encoders = nn.ModuleList(HighwayEmbedding(features, config) for features in widths)
        self.embedding = nn.Embedding(len(vocabulary), width, padding_idx=PAD)
        self.positions = nn.Embedding(vocabulary.max_words + 2, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(config.dropout)
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.layers))
        self.head = nn.Linear(width, len(vocabulary), bias=False)
        rare = vocabulary.ids_in(config.rule, LFT) if config.fad else []
        self.diffusion = FrequencyDiffusion(rare, vocabulary.ids_in(config.rule, HFT))
        # Made last, so that variants with one seed start from the same shared weights.
        self.neighbours = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in self.offsets)

    def _decoder_layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.layers if isinstance(layer, DecoderLayer)]

    def _embed(self, tokens: Tensor, positions: Tensor, table: Tensor) -> Tensor:
        z: Tensor = self.norm(F.embedding(tokens, table, PAD) + self.positions(positions))
        return z

    def states(self, features: Sequence[Tensor], batch: Packed) -> Tensor:
        """The decoder's (clips, length, width) output under teacher forcing."""
        start = self.start(features)
        z = self._embed(batch.tokens, batch.positions, start.table).to(start.video[0][0].dtype)
        h: Tensor = self.dropout(z)
        bias = batch.attention_bias().to(h.dtype)
        for layer, video in zip(self._decoder_layers(), start.video, strict=True):
            h = layer(h, layer.words.keys_values(h), video, bias)
        return h

    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """Summed over tokens and divided by the number of captions."""
        h = self.states(features, batch).flatten(0, 1)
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
        video = [layer.video.keys_values(memory) for layer in self._decoder_layers()]
        nothing = [(keys[:, :, :0], values[:, :, :0]) for keys, values in video]
        return State(self.diffusion(self.embedding.weight), video, nothing, 0)

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        h = self._embed(tokens, tokens.new_full((), state.position), state.table)
        cache = []
        for layer, video, past in zip(
            self._decoder_layers(), state.video, state.words, strict=True
        ):
            keys, values = layer.words.keys_values(h.flatten(0, 1)[:, None])
            cache.append((torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)))
            h = layer(h, cache[-1], video)
        return self.head(h), state._replace(words=cache, position=state.position + 1)

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        count = len(state.video[0][0])
        rows = (clips[:, None] * (len(state.words[0][0]) // count) + parents).flatten()
        return state._replace(
            video=[(k.index_select(0, clips), v.index_select(0, clips)) for k, v in state.video],
            words=[(k.index_select(0, rows), v.index_select(0, rows)) for k, v in state.words],
        )

    def host_words(self) -> dict[str, str]:
        """Each rare word, and the common word that it diffuses into."""
        words, hosts = self.vocabulary.words, self.diffusion.hosts(self.embedding.weight)
        pairs = zip(self.diffusion.rare.tolist(), hosts.tolist(), strict=True)
        return {words[rare]: words[host] for rare, host in pairs}
