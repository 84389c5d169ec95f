"""VLTinT the plain way, on a model's own weights: one event after another, and everything padded.

It is the benchmark's peer, and the tests' reference for the fast path.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.models.vltint import Model
from vidlex.models.vltint.encoder import Snippets
from vidlex.nn.transformer import sinusoids
from vidlex.text.vocabulary import PAD


def _attention(queries: Tensor, keys: Tensor, values: Tensor, heads: int, mask: Tensor) -> Tensor:
    split = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (queries, keys, values))
    return F.scaled_dot_product_attention(*split, mask[:, None]).transpose(1, 2).flatten(2)


def _fuse(fuser: nn.Module | None, x: Tensor, keep: Tensor) -> Tensor:
    """(sets, items, width) to (sets, width)."""
    if fuser:
        visible = (keep | ~keep.any(1, keepdim=True))[:, None]
        y = fuser.attended(x, _attention(*fuser.project(x).chunk(3, -1), fuser.heads, visible))
        x = fuser.fed(y, F.gelu(fuser.hidden(y)))
    return (x * keep[..., None]).sum(1) / keep.sum(1, keepdim=True).clamp_min(1)


def _together(fuser: nn.Module, vectors: list[Tensor]) -> Tensor:
    x = torch.stack(vectors, 1)
    return _fuse(fuser, x, torch.ones_like(x[..., 0], dtype=torch.bool))


def _hybrid(attention: nn.Module, x: Tensor, valid: Tensor, reference: Tensor | None) -> Tensor:
    if attention.selects:
        c = (x + reference[:, None]).norm(dim=-1).masked_fill(~valid, -1e9).softmax(1)
        valid = valid & ((c >= 1 / valid.sum(1, keepdim=True)) | (c == c.amax(1, keepdim=True)))
    return _fuse(attention.fuser, x, valid)


def _encode(model: Model, events: Sequence[Snippets], columns: int) -> Tensor:
    """(events, columns, width). CLS, SEP and padding see nothing."""
    encoder, config, parts, environment = model.encoder, model.config, [], None

    def padded(tensors: list[Tensor], value: int) -> Tensor:
        return torch.cat([F.pad(t, (0, 0, 1, columns - 1 - len(t)), value=value) for t in tensors])

    if config.environment:
        environment = encoder.environment(padded([e.environment.float() for e in events], 0))
        parts.append(environment)
    if config.agents:
        most = max(1, *(int((e.agents >= 0).sum(1).max()) for e in events))
        boxes = [F.pad(e.detections.float(), (0, 0, 0, 1))[e.agents[:, :most]] for e in events]
        x = encoder.agent(padded([b.flatten(1) for b in boxes], 0).unflatten(1, (most, -1)))
        valid = padded([e.agents[:, :most] for e in events], -1) >= 0
        parts.append(_hybrid(encoder.attention["agents"], x, valid, environment))
    if config.scene:
        ids = padded([event.words for event in events], -1)
        x = encoder.word(encoder.embedding(ids.clamp_min(0)))
        parts.append(_hybrid(encoder.attention["words"], x, ids >= 0, environment))
    return _together(encoder.fuser, parts).unflatten(0, (len(events), columns))


def _layer(
    layer: nn.Module, kind: str, h: Tensor, mask: Tensor, video: Tensor, memory: list
) -> Tensor:
    heads = layer.attention.heads
    a = layer.attended(h, _attention(*layer.attention.project(h).chunk(3, -1), heads, mask))
    i = F.gelu(layer.hidden(a))
    if kind == "mart":
        if not memory:
            memory.append(
                layer.first((i * video[..., None]).sum(1) / video.sum(1)[:, None] + layer.shift)
            )
        m = memory.pop()[:, None]
        queries, keys, values = layer.recall.project(torch.cat([m, i], 1)).chunk(3, -1)
        recalled = _attention(queries[:, 1:], keys, values, heads, F.pad(mask, (1, 0), value=True))
        s = _attention(layer.query(m), *layer.key_value(i).chunk(2, -1), heads, mask[:, -1:])
        z, candidate = layer.gates(torch.cat([m, s], -1)).chunk(2, -1)
        memory.append((z.sigmoid() * m + (1 - z.sigmoid()) * candidate.tanh())[:, 0])
        return layer.fed(a, recalled)
    b = layer.fed(a, i)
    if kind == "transformer":
        return b
    b, z = b.flatten(0, 1), torch.zeros_like(b).flatten(0, 1)
    if memory:
        past = torch.stack(memory, 1)
        z = _hybrid(layer.recall, past, torch.ones_like(past[..., 0], dtype=torch.bool), b)
    memory.append(b)
    return layer.joined(b, _together(layer.fuser, [b, z])).view(h.shape)


def forward(
    model: Model, videos: Sequence[Sequence[Snippets]], texts: Sequence[Sequence[int]]
) -> tuple[Tensor, Tensor]:
    """What `Model.forward` gives. A video that has run out of events repeats its last."""
    config, device = model.config, model.device
    tokens, _, columns = model.sheet([event for video in videos for event in video], texts)
    tokens, places = (
        torch.from_numpy(tokens).to(device),
        torch.arange(tokens.shape[1], device=device),
    )
    text = places >= columns
    positions = sinusoids(places + text * (config.rows + 2 - columns), config.width)
    firsts = [sum(map(len, videos[:n])) for n in range(len(videos))]
    memories, logits, states = [[] for _ in model.layers], {}, {}
    for turn in range(max(map(len, videos))):
        turns = [min(turn, len(video) - 1) for video in videos]
        rows = [first + own for first, own in zip(firsts, turns, strict=True)]
        ids = tokens[rows]
        seen = _encode(
            model, [video[own] for video, own in zip(videos, turns, strict=True)], columns
        )
        x = model.encoder.word(model.encoder.embedding(ids)) + model.kinds(text.long()) + positions
        h = model.dropout(model.norm(x + F.pad(seen, (0, 0, 0, len(places) - columns))))
        mask = (ids != PAD)[:, None] & (~text | (places <= places[:, None]))
        video = (ids != PAD) & ~text
        for layer, memory in zip(model.layers, memories, strict=True):
            del memory[: -config.memory]
            h = _layer(layer, config.decoder, h, mask, video, memory)
        scores, means = (
            model.head(h[:, columns:]),
            (h * video[..., None]).sum(1) / video.sum(1)[:, None],
        )
        for number, row in enumerate(rows):
            logits.setdefault(row, scores[number, : len(texts[row]) - 1])
            states.setdefault(row, means[number])
    order = range(len(texts))
    return torch.cat([logits[n] for n in order]), torch.stack([states[n] for n in order])
