"""HMN's three modules. Each gives rows for the generator, and a guess at a text embedding."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.hmn.config import Config
from vidlex.nn.attention import Attention
from vidlex.nn.dropout import Dropout
from vidlex.nn.recurrent import run_rnn
from vidlex.nn.transformer import feed_forward

CONTEXT, MOTION = 0, 1  # places among the streams; the objects and their mask follow


class Level(NamedTuple):
    rows: Tensor  # (clips, queries or frames, width)
    text: Tensor  # (clips, queries or 1, text width)


class Projection(nn.Module):
    def __init__(self, features: int, config: Config) -> None:
        super().__init__()
        self.widen = nn.Linear(features, 2 * config.width)
        self.norm = nn.BatchNorm1d(2 * config.width)
        self.dropout = Dropout(config.input_dropout)
        self.narrow = nn.Linear(2 * config.width, config.width)

    def forward(self, rows: Tensor, real: Tensor | None = None) -> Tensor:
        """Rows that are not `real` stay out of the batch statistics, and all give one constant."""
        wide, norm = self.widen(rows.flatten(0, 1)), self.norm
        places = None if real is None else put(real.flatten().nonzero()[:, 0], rows.device)
        x = wide if places is None else wide.index_select(0, places)
        learning = self.training and len(x) > 1  # a batch may hold one detected object, or none
        x = F.batch_norm(x, norm.running_mean, norm.running_var, norm.weight, norm.bias, learning)
        if places is not None:
            x = torch.zeros_like(wide).index_copy(0, places, x)
        projected: Tensor = self.narrow(self.dropout(x.relu())).unflatten(0, rows.shape[:2])
        return projected


def _bilstm(inputs: int, width: int) -> nn.LSTM:
    return nn.LSTM(inputs, width // 2, batch_first=True, bidirectional=True)


class PostNormLayer(nn.Module):
    """A Transformer encoder layer or, with `queries`, DETR's decoder layer."""

    def __init__(self, config: Config, queries: bool) -> None:
        super().__init__()
        self.among = Attention(config.width, config.heads)
        self.objects = Attention(config.width, config.heads) if queries else None
        self.feed_forward = feed_forward(config.width, config.dropout)
        sublayers = 3 if queries else 2
        self.norms = nn.ModuleList(nn.LayerNorm(config.width) for _ in range(sublayers))
        self.dropout = Dropout(config.dropout)
        for weight in self.parameters():
            if weight.dim() > 1:
                nn.init.xavier_uniform_(weight)

    def forward(self, x: Tensor, bias: Tensor, objects: Tensor, queries: Tensor) -> Tensor:
        if self.objects is None:
            x = self.norms[0](x + self.dropout(self.among(x, self.among.keys_values(x), bias)))
        else:  # the learned queries are added to queries and keys, never to values
            placed = x + queries
            source = self.among.keys_values(placed)[0], self.among.keys_values(x)[1]
            x = self.norms[0](x + self.dropout(self.among(placed, source)))
            found = self.objects(x + queries, self.objects.keys_values(objects), bias)
            x = self.norms[1](x + self.dropout(found))
        result: Tensor = self.norms[-1](x + self.dropout(self.feed_forward(x)))
        return result


class EntityModule(nn.Module):
    """Learned queries, started from the clip's content, pick its principal objects."""

    def __init__(self, config: Config, widths: Sequence[int]) -> None:
        super().__init__()
        self.context, self.motion, self.objects = (Projection(n, config) for n in widths)
        self.content = _bilstm(2 * config.width, config.width)
        self.queries = nn.Parameter(torch.randn(config.queries, config.width))
        self.encoder = nn.ModuleList(
            PostNormLayer(config, False) for _ in range(config.object_layers)
        )
        self.decoder = nn.ModuleList(
            PostNormLayer(config, True) for _ in range(config.query_layers)
        )
        self.norm = nn.LayerNorm(config.width)
        self.to_text = nn.Linear(config.width, config.text_width)

    def forward(self, features: Sequence[Tensor], below: Sequence[Level]) -> Level:
        """It is the lowest level, so `below` is empty."""
        context, motion, objects, real = features
        frames = torch.cat([self.context(context), self.motion(motion)], -1)
        content = run_rnn(self.content, frames).amax(1, keepdim=True)  # (clips, 1, width)

        x = self.objects(objects, real)
        visible = real | ~real.any(1, keepdim=True)  # with no objects, it reads that constant
        bias = put(torch.where(visible, 0.0, -torch.inf)[:, None, None].to(x.dtype), x.device)
        queries = self.queries.to(x.dtype)
        for layer in self.encoder:
            x = layer(x, bias, x, queries)

        entities = content.expand(-1, len(queries), -1).to(x.dtype)
        for layer in self.decoder:
            entities = layer(entities, bias, x, queries)
        entities = self.norm(entities)
        return Level(entities, self.to_text(entities))


class TemporalModule(nn.Module):
    """The predicate or sentence module: each frame consults the levels below, then a BiLSTM."""

    def __init__(self, config: Config, widths: Sequence[int], stream: int, below: int) -> None:
        super().__init__()
        self.stream = stream
        width, features = config.width, widths[stream]
        # Not in the paper. Streams differ in scale, and a few thousand clips are soon memorised.
        self.standardise = nn.BatchNorm1d(features, affine=False)
        self.dropout = Dropout(config.input_dropout)
        self.embed = nn.Linear(features, width)
        self.query = nn.Linear(width, width) if below else None
        self.keys = nn.ModuleList(nn.Linear(width, width) for _ in range(below))
        self.scores = nn.ModuleList(nn.Linear(width, 1, bias=False) for _ in range(below))
        self.shifts = nn.ParameterList(torch.ones(width) for _ in range(below))
        self.lstm = _bilstm((1 + below) * width, width)
        self.to_text = nn.Linear(width, config.text_width)

    def forward(self, features: Sequence[Tensor], below: Sequence[Level]) -> Level:
        frames = features[self.stream]
        frames = self.standardise(frames.flatten(0, 1)).view(frames.shape)
        parts = [self.embed(self.dropout(frames))]
        query = self.query(parts[0]) if self.query else parts[0]  # (clips, frames, width)
        for level, key, score, shift in zip(
            below, self.keys, self.scores, self.shifts, strict=True
        ):
            keys = key(level.rows) + shift.to(query.dtype)  # (clips, rows, width)
            weights = score((query[:, :, None] + keys[:, None]).tanh())[..., 0].softmax(-1)
            parts.append(query + weights @ keys)  # as released: the mean of the sums, not the rows
        rows = run_rnn(self.lstm, torch.cat(parts, -1))
        return Level(rows, self.to_text(rows.amax(1, keepdim=True)))


class Encoder(nn.Module):
    def __init__(self, config: Config, widths: Sequence[int]) -> None:
        super().__init__()
        self.levels = nn.ModuleDict()
        if "entity" in config.levels:
            self.levels["entity"] = EntityModule(config, widths)
        if "predicate" in config.levels:
            self.levels["predicate"] = TemporalModule(config, widths, MOTION, len(self.levels))
        if "sentence" in config.levels:
            self.levels["sentence"] = TemporalModule(config, widths, CONTEXT, len(self.levels))

    def forward(self, features: Sequence[Tensor]) -> dict[str, Level]:
        """From context, motion, objects, and the mask of real objects."""
        levels: dict[str, Level] = {}
        for name, module in self.levels.items():
            levels[name] = module(features, list(levels.values()))
        return levels
