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
from vidlex.nn.attention import KeysValues, attend
from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear


class Slots(NamedTuple):
    rows: Tensor  # (events, columns of this pass): each slot's row; any row, if it is not needed
    places: Tensor  # (rows,): each row's slot in that grid, flattened
    real: Tensor  # (events, columns up to this pass's last): not padding
    video_columns: int
    owners: Tensor  # (events,): whose memory each reads, in decoding
    turns: list[int]  # each event's place in its video, counted within this pass
    earlier: Tensor  # (rows, memory): the same column of earlier events, as rows of the memory

    def grid(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)

    def bias(self) -> Tensor:
        """Video reads video, and text reads video and its own past."""
        keys = torch.arange(self.real.shape[1], device=self.real.device)
        allowed = (keys < self.video_columns) | (keys <= keys[-self.rows.shape[1] :, None])
        return torch.where(self.real[:, None, None] & allowed, 0.0, -torch.inf)


@dataclass
class Notes:
    """What one layer keeps from pass to pass."""

    memory: Tensor | None = None  # of the events before these; None if they are in the same pass
    sources: dict[str, KeysValues] = field(default_factory=dict)  # of the earlier columns
    written: Tensor | None = None  # the last pass's rows, from which the memory is made


class MaskedAttention(nn.Module):
    def __init__(self, config: Config, name: str) -> None:
        super().__init__()
        self.heads, self.name = config.heads, name
        self.project = Linear(config.width, 3 * config.width)

    def _split(self, grid: Tensor) -> Tensor:
        return grid.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).contiguous()

    def forward(
        self, x: Tensor, slots: Slots, bias: Tensor, notes: Notes, extra: Tensor | None = None
    ) -> Tensor:
        """Without an output map. Every slot may also read its event's row of `extra`."""
        queries, *source = self._split(slots.grid(self.project(x)))
        if past := notes.sources.get(self.name):
            source = [torch.cat(pair, 2) for pair in zip(past, source, strict=True)]
        notes.sources[self.name] = source[0], source[1]
        if extra is not None:
            first = self._split(self.project(extra)[:, None])[1:]
            source = [torch.cat(pair, 2) for pair in zip(first, source, strict=True)]
            bias = F.pad(bias, (1, 0))
        mixed = attend(queries, source[0], source[1], bias).transpose(1, 2)
        return mixed.flatten(0, 1).flatten(1).index_select(0, slots.places)


class Layer(nn.Module):
    """The plain Transformer, and the paper's inner one: it sees each event alone."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.attention = MaskedAttention(config, "inner")
        self.hidden = Linear(config.width, config.width)
        self.attended, self.fed = AddNorm(config), AddNorm(config)

    def _attend(self, h: Tensor, slots: Slots, bias: Tensor, notes: Notes) -> tuple[Tensor, Tensor]:
        a = self.attended(h, self.attention(h, slots, bias, notes))
        return a, F.gelu(self.hidden(a))

    def forward(
        self, h: Tensor, slots: Slots, bias: Tensor, notes: Notes, wanted: Tensor | slice
    ) -> Tensor:
        """The `wanted` rows of the layer's output."""
        b: Tensor = self.fed(*self._attend(h, slots, bias, notes))
        return b[wanted]

    def remember(self, memory: Tensor | None, written: Tensor, real: Tensor, room: int) -> Tensor:
        """The memory after a finished event, from its (videos, columns, width) `written` rows."""
        return written[:, :0]


class TintLayer(Layer):
    """Each column then consults the same column of earlier events."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.recall, self.fuser = HybridAttention(config), SetFuser(config)
        self.joined = AddNorm(config)

    def forward(
        self, h: Tensor, slots: Slots, bias: Tensor, notes: Notes, wanted: Tensor | slice
    ) -> Tensor:
        notes.written = b = super().forward(h, slots, bias, notes, slice(None))
        items, b = b if notes.memory is None else notes.memory.flatten(0, 2), b[wanted]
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

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        width, self.heads = config.width, config.heads
        self.shift = nn.Parameter(torch.zeros(1))
        self.first = nn.Sequential(
            Linear(width, width), nn.LayerNorm(width), Dropout(config.dropout)
        )
        self.recall = MaskedAttention(config, "recall")
        self.query, self.key_value = Linear(width, width), Linear(width, 2 * width)
        self.gates = Linear(2 * width, 2 * width)

    def forward(
        self, h: Tensor, slots: Slots, bias: Tensor, notes: Notes, wanted: Tensor | slice
    ) -> Tensor:
        a, notes.written = self._attend(h, slots, bias, notes)
        if notes.memory is None:
            notes.memory = self._memories(notes.written, slots)
        recalled = self.recall(notes.written, slots, bias, notes, notes.memory[slots.owners])
        result: Tensor = self.fed(a[wanted], recalled[wanted])
        return result

    def _memories(self, written: Tensor, slots: Slots) -> Tensor:
        """What each event of the pass starts from."""
        video = slots.real[:, : slots.video_columns, None]
        means = (slots.grid(written)[:, : slots.video_columns] * video).sum(1) / video.sum(1)
        memory: Tensor = self.first(means + self.shift)
        sources = slots.grid(self.key_value(written)) if any(slots.turns) else written
        for turn in range(1, max(slots.turns) + 1):
            now = slots.owners.new_tensor([n for n, t in enumerate(slots.turns) if t == turn])
            updated = self._update(memory[now - 1], sources[now - 1], slots.real[now - 1])
            memory = memory.index_copy(0, now, updated)
        return memory

    def _update(self, memory: Tensor, sources: Tensor, real: Tensor) -> Tensor:
        keys, values = sources.unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = self.query(memory).unflatten(-1, (self.heads, 1, -1))
        summary = attend(query, keys, values, torch.where(real, 0.0, -torch.inf)[:, None, None])
        keep, candidate = self.gates(torch.cat([memory, summary.flatten(1)], 1)).chunk(2, 1)
        return torch.lerp(candidate.tanh(), memory, keep.sigmoid())

    def remember(self, memory: Tensor | None, written: Tensor, real: Tensor, room: int) -> Tensor:
        assert memory is not None  # the event's video pass made it
        sources = self.key_value(written.flatten(0, 1)).unflatten(0, written.shape[:2])
        return self._update(memory, sources, real)


LAYERS = {"tint": TintLayer, "mart": MartLayer, "transformer": Layer}
