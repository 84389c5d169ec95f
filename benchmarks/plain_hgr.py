"""HGR the plain way, on a model's own weights: padded slots, and a video for each caption.

It is the benchmark's peer, and the tests' reference for the fast path.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.models.hgr import Model
from vidlex.models.hgr.text import Caption


def _masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, -1e9).softmax(-1) * mask


def _nodes(model: Model, captions: list[Caption]) -> tuple[Tensor, Tensor]:
    """(captions, slots, width), and each slot's level or −1."""
    text, device = model.text, model.device

    def padded(arrays: list, value: int = 0) -> Tensor:
        return nn.utils.rnn.pad_sequence(list(map(torch.tensor, arrays)), True, value).to(device)

    lengths = [len(caption.words) for caption in captions]
    words = text.dropout(text.embedding(padded([caption.words for caption in captions])))
    packed = nn.utils.rnn.pack_padded_sequence(words, lengths, True, enforce_sorted=False)
    w = nn.utils.rnn.pad_packed_sequence(text.rnn(packed)[0], True)[0].unflatten(2, (2, -1)).mean(2)
    level, role, start, end = padded([caption.nodes for caption in captions], -1).unbind(2)
    places = torch.arange(w.shape[1], device=device)
    inside = (start[..., None] <= places) & (places < end[..., None])
    if not model.config.graph:
        return (w * inside[:, 0, :, None]).sum(1, keepdim=True) / end[:, :1, None], level[:, :1]

    alpha = _masked_softmax(F.linear(w, text.pool.weight, text.pool.bias)[..., 0], inside[:, 0])
    g = w[:, None].masked_fill(~inside[:, 1:, :, None], -1e9).amax(2) * (level[:, 1:, None] > 0)
    g = torch.cat([alpha[:, None] @ w, g], 1)
    if text.gates:
        gates = text.gates(role.clamp_min(0))
        g = g * (gates.where(level[..., None] > 0, 1) if text.released else gates)
    hears = torch.zeros(*level.shape, level.shape[1], dtype=torch.bool)
    for number, caption in enumerate(captions):
        hears[number, *caption.edges.T] = True
    hears[:, 0] &= not text.released
    for layer in text.layers:
        scores = g.new_zeros(hears.shape)
        if layer.query_key:
            queries, keys = layer.query_key(g).chunk(2, -1)
            scores = queries @ keys.mT / layer.size**0.5
        g = layer.norm(
            g + layer.dropout(layer.message(_masked_softmax(scores, hears.to(device)) @ g))
        )
    return g, level


def scores(model: Model, captions: list[Caption], rows: Tensor, real: Tensor) -> Tensor:
    """(captions, clips)."""
    g, level = _nodes(model, captions)
    views = model.dropout(model.views((rows - model.mean) / model.spread))
    views = views.split(model.config.width, -1)
    pooling = model.pool(views[0])[..., 0] if model.pool else torch.zeros_like(rows[..., 0])
    video = (_masked_softmax(pooling, real)[:, None] @ views[0])[:, 0]
    total = F.normalize(g[:, 0]) @ F.normalize(video).T
    for number in range(1, len(model.levels)):
        own = level == number
        slots = own.any(0)
        c, v, own = F.normalize(g[:, slots], dim=-1), views[number % len(views)], own[:, slots]
        s = torch.einsum("cnd,vfd->cvnf", c, F.normalize(v, dim=-1)) * real[:, None]
        phi = _masked_softmax(4 * F.normalize(s.relu(), dim=-1, eps=1e-10), real[:, None])
        if model.text.released:
            t = F.cosine_similarity(c[:, None], torch.einsum("cvnf,vfd->cvnd", phi, v), dim=-1)
        else:
            t = (phi * s).sum(-1)
        total = total + (t * own[:, None]).sum(-1) / own.sum(1, keepdim=True).clamp_min(1)
    return total / len(model.levels)
