"""The three decoders' layers. They differ only in what they remember of earlier events.

Each event is a sequence: its video columns, then its text columns. A pass covers some columns of
several events, and holds a row for each slot that is needed. Training is one pass over everything.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.models.vltint.config import Config
from vidlex.models.vltint.sets import AddNorm, HybridAttention, SetFuser
from vidlex.nn.attention import attend
from vidlex.nn.dropout import Dropout
from vidlex.nn.kv_cache import KVCache, concatenate
from vidlex.nn.linear import Linear


class Slots(NamedTuple):
    rows: Tensor  # (events, columns of this pass): each slot's row; any row, if it is not needed
    places: Tensor  # (rows,): each row's slot in that grid, flattened
    real: Tensor  # (events, columns up to this pass's last): not padding
    video_columns: int
    owners: Tensor  # (events,): whose memory each reads, in decoding
    event_numbers: list[int]  # each event's place in its video, counted within this pass
    earlier: Tensor  # (rows, memory): the same column of earlier events, as rows of the memory

    def grid(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)

    def bias(self) -> Tensor:
        """Video reads video, and text reads video and its own past."""
        keys = torch.arange(self.real.shape[1], device=self.real.device)
        allowed = (keys < self.video_columns) | (keys <= keys[-self.rows.shape[1] :, None])
        return torch.where(self.real[:, None, None] & allowed, 0.0, -torch.inf)


@dataclass
class LayerState:
    """What one layer keeps from pass to pass."""

    memory: Tensor | None = None  # of the events before these; None if they are in the same pass
    cache: KVCache = field(default_factory=KVCache)  # of the earlier columns
    written: Tensor | None = None  # the last pass's rows, from which the memory is made


class MaskedAttention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.project = Linear(config.width, 3 * config.width)

    def _split(self, grid: Tensor) -> Tensor:
        return grid.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).contiguous()

    def forward(
        self, x: Tensor, slots: Slots, bias: Tensor, cache: KVCache, extra: Tensor | None = None
    ) -> Tensor:
        """Without an output map. Every slot may also read its event's row of `extra`."""
        queries, keys, values = self._split(slots.grid(self.project(x)))
        source = cache.extend(self, (keys, values))
        if extra is not None:
            _, keys, values = self._split(self.project(extra)[:, None])
            source, bias = concatenate((keys, values), source), F.pad(bias, (1, 0))
        mixed = attend(queries, *source, bias).transpose(1, 2)
        return mixed.flatten(0, 1).flatten(1).index_select(0, slots.places)


class Layer(nn.Module):
    """The plain Transformer, and the paper's inner one: it sees each event alone."""

    remembers = False  # whether an event reads anything of earlier ones
    reads_padding = False  # whether that includes their padding, which must then be computed
    restarts = False  # whether a full memory is emptied, rather than losing its oldest event

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.attention = MaskedAttention(config)
        self.hidden = Linear(config.width, config.width)
        self.attended, self.fed = AddNorm(config), AddNorm(config)

    def _attend(
        self, h: Tensor, slots: Slots, bias: Tensor, state: LayerState
    ) -> tuple[Tensor, Tensor]:
        a = self.attended(h, self.attention(h, slots, bias, state.cache))
        return a, F.gelu(self.hidden(a))

    def forward(
        self, h: Tensor, slots: Slots, bias: Tensor, state: LayerState, wanted: Tensor | slice
    ) -> Tensor:
        """The `wanted` rows of the layer's output."""
        b: Tensor = self.fed(*self._attend(h, slots, bias, state))
        return b[wanted]

    def remember(self, memory: Tensor | None, written: Tensor, real: Tensor, room: int) -> Tensor:
        """The memory after a finished event, from its (videos, columns, width) `written` rows."""
        return written[:, :0]


class TintLayer(Layer):
    """Each column then consults the same column of earlier events."""

    remembers = reads_padding = True

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.recall, self.fuser = HybridAttention(config), SetFuser(config)
        self.joined = AddNorm(config)

    def forward(
        self, h: Tensor, slots: Slots, bias: Tensor, state: LayerState, wanted: Tensor | slice
    ) -> Tensor:
        state.written = b = super().forward(h, slots, bias, state, slice(None))
        items = b if state.memory is None else state.memory.flatten(0, 2)
        b = b[wanted]
        if not len(b):
            return b
        z = self.recall(items, slots.earlier[wanted], b)
        result: Tensor = self.joined(b, self.fuser.together(b, z))
        return result

    def remember(self, memory: Tensor | None, written: Tensor, real: Tensor, room: int) -> Tensor:
        latest = written[:, None]  # (videos, events, columns, width)
        return latest if memory is None else torch.cat([latest, memory[:, : room - 1]], 1)


class MartLayer(Layer):
    """MART (Lei et al., ACL 2020): one gated memory vector, updated after each event."""

    remembers = restarts = True

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        width, self.heads = config.width, config.heads
        self.shift = nn.Parameter(torch.zeros(1))
        self.first = nn.Sequential(
            Linear(width, width), nn.LayerNorm(width), Dropout(config.dropout)
        )
        self.recall = MaskedAttention(config)
        self.query, self.key_value = Linear(width, width), Linear(width, 2 * width)
        self.gates = Linear(2 * width, 2 * width)

    def forward(
        self, h: Tensor, slots: Slots, bias: Tensor, state: LayerState, wanted: Tensor | slice
    ) -> Tensor:
        a, state.written = self._attend(h, slots, bias, state)
        if state.memory is None:
            state.memory = self._memories(state.written, slots)
        recalled = self.recall(state.written, slots, bias, state.cache, state.memory[slots.owners])
        result: Tensor = self.fed(a[wanted], recalled[wanted])
        return result

    def _memories(self, written: Tensor, slots: Slots) -> Tensor:
        """What each event of the pass starts from."""
        video = slots.real[:, : slots.video_columns, None]
        means = (slots.grid(written)[:, : slots.video_columns] * video).sum(1) / video.sum(1)
        memory: Tensor = self.first(means + self.shift)
        sources = slots.grid(self.key_value(written)) if any(slots.event_numbers) else written
        for number in range(1, max(slots.event_numbers) + 1):
            events = [event for event, own in enumerate(slots.event_numbers) if own == number]
            now = slots.owners.new_tensor(events)
            updated = self._update(memory[now - 1], sources[now - 1], slots.real[now - 1])
            memory = memory.index_copy(0, now, updated)
        return memory

    def _update(self, memory: Tensor, sources: Tensor, real: Tensor) -> Tensor:
        keys, values = sources.unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = self.query(memory).unflatten(-1, (self.heads, 1, -1))
        summary = attend(query, keys, values, torch.where(real, 0.0, -torch.inf)[:, None, None])
        gates = self.gates(torch.cat([memory, summary.flatten(1)], 1))
        # The memory comes from a LayerNorm, which CUDA's autocast runs in float32.
        keep, candidate = gates.to(memory.dtype).chunk(2, 1)
        return torch.lerp(candidate.tanh(), memory, keep.sigmoid())

    def remember(self, memory: Tensor | None, written: Tensor, real: Tensor, room: int) -> Tensor:
        assert memory is not None  # the event's video pass made it
        sources = self.key_value(written.flatten(0, 1)).unflatten(0, written.shape[:2])
        return self._update(memory, sources, real)


LAYERS = {"tint": TintLayer, "mart": MartLayer, "transformer": Layer}
