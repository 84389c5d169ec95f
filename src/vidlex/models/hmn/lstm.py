"""The paper's generator: an LSTM that attends to each module's rows before every word."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.hmn.config import Config
from vidlex.models.hmn.encoder import Level
from vidlex.nn.kv_cache import hypothesis_rows
from vidlex.nn.linear import Linear
from vidlex.nn.recurrent import StepMatrix
from vidlex.text.vocabulary import PAD
from vidlex.training.packing import Packed

SHRINK = 0.8  # ended captions are dropped from a batch once the rest are at most this share


class State(NamedTuple):
    """All reads run as one: the modules' rows, then the entities' text, padded to one length."""

    keys: Tensor  # (clips, reads, rows, width)
    values: Tensor  # the same shape, already through their slice of the map that joins the reads
    bias: Tensor  # (clips, reads, rows): −inf on padding
    constant: Tensor  # (clips, 1, width): what the predicate's and sentence's text add
    hidden: Tensor  # (clips, hypotheses, width)
    cell: Tensor


def _step_sizes(lengths: Tensor) -> list[int]:
    """How many captions each time step computes, given their lengths from longest to shortest."""
    times = torch.arange(int(lengths[0]))
    active: list[int] = (lengths > times[:, None]).sum(1).tolist()
    sizes = active[:1]
    for count in active[1:]:
        rounded = -(-count // 16) * 16  # a CPU builds new kernels for each new shape
        sizes.append(rounded if rounded <= SHRINK * sizes[-1] else sizes[-1])
    return sizes


class LstmGenerator(nn.Module):
    def __init__(self, config: Config, words: int) -> None:
        super().__init__()
        width, self.visual_reads = config.width, len(config.levels)
        self.parts = config.level_rows  # what it attends to, each with its number of rows
        sizes, whole_clip = [width] * len(self.parts), len(self.parts)
        if "entity" in config.levels:  # its text has rows too; the others' is one vector a clip
            self.parts["entity text"] = config.queries
            sizes.append(config.text_width)
            whole_clip -= 1
        self.query = nn.Linear(width, width, bias=False)
        self.keys = nn.ModuleList(nn.Linear(size, width, bias=False) for size in sizes)
        self.values = nn.ModuleList(nn.Linear(size, width) for size in sizes)
        self.shifts = nn.Parameter(torch.ones(len(sizes), 1, width))
        self.scores = nn.Parameter(torch.empty(len(sizes), 1, width).uniform_(-1, 1) / width**0.5)
        self.constant = nn.Linear(whole_clip * config.text_width, width)
        self.embedding = nn.Embedding(words, config.word_width)
        nn.init.normal_(self.embedding.weight, std=0.2)  # at torch's 1, words saturate the gates
        self.word_gates = nn.Linear(config.word_width, 4 * width)
        self.gates = Linear(3 * width, 4 * width, bias=False)
        self.output = nn.Linear(width, config.word_width)

    def start(self, levels: Mapping[str, Level]) -> State:
        sources = [level.rows for level in levels.values()]
        texts = {name: level.text for name, level in levels.items()}
        if "entity" in texts:
            sources.append(texts.pop("entity"))
        most = max(self.parts.values())

        def stacked(maps: nn.ModuleList) -> Tensor:
            rows = (project(source) for project, source in zip(maps, sources, strict=True))
            return torch.stack([F.pad(x, (0, 0, 0, most - x.shape[1])) for x in rows], 1)

        keys = stacked(self.keys)
        padding = [[0.0] * size + [-torch.inf] * (most - size) for size in self.parts.values()]
        constant = self.constant(torch.cat(list(texts.values()), -1))
        return State(
            keys + self.shifts.to(keys.dtype),
            stacked(self.values),
            put(torch.tensor(padding, dtype=keys.dtype), keys.device).expand(len(keys), -1, -1),
            constant,
            torch.zeros_like(constant),
            torch.zeros_like(constant),
        )

    def _advance(
        self, word_gates: Tensor, state: State, to_query: Callable, to_gates: Callable
    ) -> tuple[Tensor, State]:
        """One word. Returns the (clips, hypotheses, reads, rows) attention, and the next state."""
        energy = (state.keys[:, None] + to_query(state.hidden)[:, :, None, None]).tanh_()
        scores = (energy * self.scores.to(energy.dtype)).sum(-1) + state.bias[:, None]
        weights = scores.softmax(-1).to(energy.dtype)
        reads = (weights[..., None] * state.values[:, None]).sum(-2)  # (clips, hyp., reads, width)
        visual, semantic = (part.sum(2) for part in reads.tensor_split([self.visual_reads], 2))
        inputs = torch.cat([visual, semantic + state.constant, state.hidden], -1)
        gates = to_gates(inputs) + word_gates
        candidate, switches = gates.tensor_split([state.cell.shape[-1]], -1)
        write, keep, show = switches.sigmoid().chunk(3, -1)
        cell = keep * state.cell + write * candidate.tanh()
        return weights, state._replace(hidden=show * cell.tanh(), cell=cell)

    def _unpadded(self, weights: Tensor) -> Tensor:
        return torch.cat([weights[..., n, :size] for n, size in enumerate(self.parts.values())], -1)

    def step(
        self, tokens: Tensor, state: State, attention: bool = False
    ) -> tuple[Tensor, Tensor | None, State]:
        word_gates = self.word_gates(self.embedding(tokens))
        weights, state = self._advance(word_gates, state, self.query, self.gates)
        return self.output(state.hidden), self._unpadded(weights) if attention else None, state

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        rows = hypothesis_rows(clips, parents, state.hidden.shape[1])
        shared = (tensor.index_select(0, clips) for tensor in state[:4])
        own = (t.flatten(0, 1).index_select(0, rows).unflatten(0, parents.shape) for t in state[4:])
        return State(*shared, *own)

    def forward(
        self, state: State, batch: Packed, attention: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """Teacher forcing. Captions run side by side, longest first, and leave as they end."""
        tokens, starts = batch.tokens.flatten(), batch.starts().flatten()
        caption_of_token = (starts.cumsum(0) - 1)[tokens != PAD]
        lengths, order = caption_of_token.bincount().sort(descending=True, stable=True)
        first = starts.nonzero()[order, 0]
        sizes = _step_sizes(lengths)

        slots = torch.cat([first[:size] + time for time, size in enumerate(sizes)])
        real = torch.cat([lengths[:size] > time for time, size in enumerate(sizes)]).nonzero()[:, 0]
        words, clips = tokens[slots.clamp(max=len(tokens) - 1)], first // batch.tokens.shape[1]
        words, clips, places, real = (
            put(index, self.scores.device) for index in (words, clips, slots[real], real)
        )
        word_gates = self.word_gates(self.embedding(words))
        state = State(*(tensor.index_select(0, clips) for tensor in state))
        matrices = StepMatrix(self.query.weight), StepMatrix(self.gates.weight)
        hidden, weights = [], []
        for gates in word_gates[:, None].split(sizes):
            if len(gates) < len(state.hidden):
                state = State(*(tensor[: len(gates)] for tensor in state))
            step_weights, state = self._advance(gates, state, *matrices)
            hidden.append(state.hidden[:, 0])
            weights.append(step_weights[:, 0])

        def packed(values: Tensor) -> Tensor:
            grid = values.new_zeros(len(tokens), values.shape[1])
            grid = grid.index_copy(0, places, values.index_select(0, real))
            return grid.unflatten(0, batch.tokens.shape)

        states = packed(self.output(torch.cat(hidden)))
        return states, packed(self._unpadded(torch.cat(weights))) if attention else None
