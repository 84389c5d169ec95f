"""From role graphs to node embeddings. Only real words and nodes are computed."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.hgr.config import Config
from vidlex.models.hgr.graph import ROLES, Graph, role_id
from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear
from vidlex.nn.recurrent import both_ways
from vidlex.text.vocabulary import UNK, Vocabulary

EVENT, ACTION, ENTITY = range(3)
LEVELS = ("event", "action", "entity")
GRAPH_LAYERS = {"paper": 2, "released": 1}


class Caption(NamedTuple):
    """One graph as numbers. Node 0 is the event."""

    words: np.ndarray
    nodes: np.ndarray  # (nodes, 4): level, role, first word, one past the last
    edges: np.ndarray  # (edges, 2): receiver, sender

    @classmethod
    def encode(cls, graph: Graph, vocabulary: Vocabulary) -> Self:
        nodes = [(EVENT, 0, 0, len(graph.words))]
        for level, roles in ((ACTION, graph.actions), (ENTITY, graph.entities)):
            nodes += [(level, role_id(label), start, end) for start, end, label in roles]
        links = [(1 + action, 0) for action in range(len(graph.actions))]
        links += [(1 + action, 1 + len(graph.actions) + entity) for action, entity in graph.links]
        edges = np.array(links + [(b, a) for a, b in links], np.int64).reshape(-1, 2)
        words = [vocabulary.ids.get(word, UNK) for word in graph.words]
        return cls(np.array(words), np.array(nodes), edges)


class Nodes(NamedTuple):
    vectors: Tensor  # (nodes, width)
    owners: Tensor  # each one's caption


def grouped_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    scores = scores.float()
    tops = scores.new_zeros(count).scatter_reduce(
        0, groups, scores.detach(), "amax", include_self=False
    )
    weights = (scores - tops[groups]).exp()
    return weights / weights.new_zeros(count).index_add(0, groups, weights)[groups]


def grouped_sum(rows: Tensor, weights: Tensor, groups: Tensor, count: int) -> Tensor:
    terms = rows.float() * weights[:, None]
    return terms.new_zeros(count, rows.shape[1]).index_add(0, groups, terms)


class GraphLayer(nn.Module):
    """One matrix for all roles: a node adds a weighted mean of its neighbours to itself."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width, released = config.width, config.form == "released"
        self.size = max(width // 2, 1) if released else width
        self.query_key = Linear(width, 2 * self.size) if config.graph_attention else None
        self.message = Linear(width, width, bias=False)
        self.dropout = Dropout(0.5 if released else 0.0)
        self.norm = nn.LayerNorm(width) if released else nn.Identity()

    def forward(self, g: Tensor, receivers: Tensor, senders: Tensor) -> Tensor:
        scores = g.new_zeros(len(senders))
        if self.query_key:
            queries, keys = self.query_key(g).chunk(2, 1)
            products = queries.index_select(0, receivers) * keys.index_select(0, senders)
            scores = products.sum(1) * self.size**-0.5
        beta = grouped_softmax(scores, receivers, len(g))
        neighbours = grouped_sum(g.index_select(0, senders), beta, receivers, len(g))
        updated: Tensor = self.norm(g + self.dropout(self.message(neighbours)))
        return updated


class TextEncoder(nn.Module):
    def __init__(self, config: Config, words: int) -> None:
        super().__init__()
        self.config, self.released = config, config.form == "released"
        self.embedding = nn.Embedding(words, config.word_width)
        self.dropout = Dropout(config.dropout)
        cell = nn.GRU if self.released or not config.graph else nn.LSTM
        self.rnn = cell(config.word_width, config.width, batch_first=True, bidirectional=True)
        nn.init.normal_(self.embedding.weight, std=0.3)  # about GloVe's
        for name, weight in self.rnn.named_parameters():
            for number, gate in enumerate(weight.data.split(config.width)):
                if gate.dim() == 2:
                    nn.init.orthogonal_(gate)
                else:
                    forget_gate = cell is nn.LSTM and number == 1 and "ih" in name
                    gate.fill_(1.0 if forget_gate else 0.0)
        if config.graph:
            self.pool = Linear(config.width, 1)
            self.gates = nn.Embedding(len(ROLES), config.width) if config.roles else None
            layers = GRAPH_LAYERS[config.form]
            self.layers = nn.ModuleList(GraphLayer(config) for _ in range(layers))

    def forward(self, captions: Sequence[Caption]) -> dict[str, Nodes]:
        """Each level's nodes. The event level has one for each caption, in order."""
        send = partial(put, device=self.embedding.weight.device)
        count, lengths = len(captions), np.array([len(caption.words) for caption in captions])
        words, rows = np.unique(np.concatenate([c.words for c in captions]), return_inverse=True)
        w = both_ways(self.rnn, self.dropout(self.embedding(send(words))), rows, lengths)
        each, owners = send(np.arange(count)), send(np.arange(count).repeat(lengths))
        pooling = self.pool(w)[:, 0] if self.config.graph else w.new_zeros(len(w))
        event = grouped_sum(w, grouped_softmax(pooling, owners, count), owners, count)
        if not self.config.graph:
            return {"event": Nodes(event, each)}

        nodes, edges = _joined(captions, lengths)
        level, role, start, end, owner = nodes.T
        g = torch.cat([event, _span_maxima(w, start[count:], end[count:]).float()])
        if self.gates:
            gates = self.gates(send(role))
            if self.released:  # its event node has no role
                gates = gates.where(send(level != EVENT)[:, None], 1)
            g = g * gates
        if self.released:  # no message reaches its event node
            edges = edges[edges[:, 0] >= count]
        for layer in self.layers:
            g = layer(g, send(edges[:, 0]), send(edges[:, 1]))
        sizes = np.bincount(level, minlength=len(LEVELS)).tolist()
        by_level = zip(LEVELS, g.split(sizes), send(owner).split(sizes), strict=True)
        return {name: Nodes(vectors, owners) for name, vectors, owners in by_level}


def _joined(captions: Sequence[Caption], lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All graphs as one, sorted by level. Nodes get their caption as a last column."""
    sizes = np.array([len(caption.nodes) for caption in captions])
    owners = np.arange(len(captions)).repeat(sizes)
    nodes = np.column_stack([np.concatenate([caption.nodes for caption in captions]), owners])
    nodes[:, 2:4] += (lengths.cumsum() - lengths)[owners, None]
    shifts = (sizes.cumsum() - sizes).repeat([len(caption.edges) for caption in captions])
    edges = np.concatenate([caption.edges for caption in captions]) + shifts[:, None]
    order = np.argsort(nodes[:, 0], kind="stable")
    return nodes[order], order.argsort()[edges]


def _span_maxima(w: Tensor, starts: np.ndarray, ends: np.ndarray) -> Tensor:
    sizes = ends - starts
    offsets = sizes.cumsum() - sizes
    words = np.arange(sizes.sum()) + (starts - offsets).repeat(sizes)
    index, bags = put(words, w.device), put(offsets, w.device)
    return nn.functional.embedding_bag(index, w.float(), bags, mode="max") if len(sizes) else w[:0]
