"""VLTinT under teacher forcing: all events of a batch in one pass, and the losses."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.vltint.config import Config
from vidlex.models.vltint.encoder import Encoder, Snippets
from vidlex.models.vltint.layers import LAYERS, LayerState, Slots
from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear
from vidlex.nn.transformer import sinusoids
from vidlex.text.vocabulary import PAD, Vocabulary
from vidlex.training.model import VideoModel, frequency_bias

SMOOTHING = 0.1


class Sheet(NamedTuple):
    """Events' sequences as (events, columns) arrays: CLS, snippets, SEP, padding; then the text."""

    tokens: np.ndarray
    snippets: np.ndarray  # the row of the encoder's output; its last is the blank one
    video_columns: int


class Model(VideoModel):
    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        width = config.width
        self.encoder = Encoder(config, dict(zip(config.streams, widths, strict=True)), vocabulary)
        self.kinds = nn.Embedding(2, width)
        self.norm, self.dropout = nn.LayerNorm(width), Dropout(config.dropout)
        self.layers: Any = nn.ModuleList(
            LAYERS[config.decoder](config) for _ in range(config.layers)
        )
        last = Linear(width, len(vocabulary))
        self.head = nn.Sequential(Linear(width, width), nn.GELU(), nn.LayerNorm(width), last)
        self.to_text = Linear(width, config.text_width, bias=False)
        self.log_scale = nn.Parameter(torch.tensor(math.log(1 / 0.07)))
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02)
            if isinstance(module, nn.Linear) and module.bias is not None:
                nn.init.zeros_(module.bias)
        last.bias.data = frequency_bias(vocabulary)

    def sheet(
        self, events: Sequence[Snippets], texts: Sequence[Sequence[int]], least: int = 0
    ) -> Sheet:
        """`texts` run from BOS to EOS. There are at `least` that many video columns."""
        sizes = np.array([len(event.words) for event in events])
        columns = max(least, int(sizes.max()) + 2)
        tokens = np.full((len(events), columns + max(map(len, texts))), PAD)
        snippets = np.full(tokens.shape, sizes.sum())
        cls, sep, vid = len(self.vocabulary) + np.arange(3)
        for row, (size, end, text) in enumerate(zip(sizes, sizes.cumsum(), texts, strict=True)):
            tokens[row, : size + 2] = [cls, *[vid] * size, sep]
            tokens[row, columns : columns + len(text)] = text
            snippets[row, 1 : size + 1] = np.arange(end - size, end)
        return Sheet(tokens, snippets, columns)

    def put(self, array: np.ndarray) -> Tensor:
        return put(np.ascontiguousarray(array), self.device)

    def inputs(
        self, tokens: Tensor, columns: Tensor, video_columns: int, seen: Tensor | None
    ) -> Tensor:
        """For some slots: their tokens, their columns and, if any is video, the encoder's rows."""
        words, text = self.encoder.embed(tokens), columns >= video_columns
        # Text starts at one position, however many video columns this batch happens to have.
        text_start = self.config.rows + 2
        positions = torch.where(text, columns - video_columns + text_start, columns)
        x = words.items[words.members] + self.kinds(text.long())
        x = x + sinusoids(positions, self.config.width)
        if seen is not None:
            x = x + seen * ~text[:, None]
        result: Tensor = self.dropout(self.norm(x).to(words.items.dtype))
        return result

    def run(
        self, h: Tensor, slots: Slots, states: Sequence[LayerState], wanted: Tensor | slice
    ) -> Tensor:
        bias = slots.bias()
        for layer, own in zip(self.layers, states, strict=True):
            h = layer(h, slots, bias, own, wanted if layer is self.layers[-1] else slice(None))
        return h

    def forward(
        self, videos: Sequence[Sequence[Snippets]], texts: Sequence[Sequence[int]]
    ) -> tuple[Tensor, Tensor]:
        """The logits for each token after a BOS, in reading order, and each event's video state."""
        events = [event for video in videos for event in video]
        numbers = [number for video in videos for number in range(len(video))]
        tokens, snippets, video_columns = self.sheet(events, texts)
        needed = tokens != PAD
        if self.layers[0].reads_padding:  # it is computed only where a later event reads it
            for event in reversed(np.flatnonzero(numbers)):
                needed[event - 1] |= needed[event]
        rows = np.maximum(needed.cumsum() - 1, 0).reshape(needed.shape)

        put, each = self.put, np.arange(len(events))
        slots = Slots(
            rows=put(rows),
            places=put(np.flatnonzero(needed)),
            real=put(tokens != PAD),
            video_columns=video_columns,
            owners=put(each),
            event_numbers=numbers,
            earlier=put(_earlier_rows(rows, needed, numbers, self.config.memory)),
        )
        seen = self.encoder(events).index_select(0, put(snippets[needed]))
        h = self.inputs(put(tokens[needed]), put(np.nonzero(needed)[1]), video_columns, seen)

        predicting = rows[:, video_columns:-1][tokens[:, video_columns + 1 :] != PAD]
        video = tokens[:, :video_columns] != PAD
        wanted = put(np.concatenate([predicting, rows[:, :video_columns][video]]))
        h = self.run(h, slots, [LayerState() for _ in self.layers], wanted)
        shares = put((each[:, None] == np.nonzero(video)[0]) / video.sum(1, keepdims=True))
        with torch.autocast(self.device.type, enabled=False):
            states = shares.to(self.log_scale.dtype) @ h[len(predicting) :].to(self.log_scale.dtype)
        return self.head(h[: len(predicting)]), states

    def losses(
        self,
        videos: Sequence[Sequence[Snippets]],
        texts: Sequence[Sequence[int]],
        sentences: Tensor | None,
    ) -> dict[str, Tensor]:
        """`sentences` are the texts' frozen unit embeddings, for the contrastive loss."""
        logits, states = self(videos, texts)
        targets, earlier_words = map(self.put, _targets(texts))
        log_p, config = logits.float().log_softmax(-1), self.config
        # The KL divergence from the label-smoothed target.
        true, other = 1 - SMOOTHING, SMOOTHING / (log_p.shape[1] - 1)
        cross = (true - other) * log_p.gather(1, targets[:, None])[:, 0] + other * log_p.sum(1)
        terms = {"words": true * math.log(true) + SMOOTHING * math.log(other) - cross.mean()}
        loss = terms["words"]
        if config.repetition_weight:
            unlikelihood = -(1 - log_p.gather(1, earlier_words).exp()).clamp_min(1e-5).log()
            terms["repetition"] = (unlikelihood * (earlier_words != PAD)).sum(1).mean()
            loss = loss + config.repetition_weight * terms["repetition"]
        if sentences is not None and config.contrastive_weight:
            guesses = F.normalize(self.to_text(states).float())
            with torch.autocast(self.device.type, enabled=False):
                scores = self.log_scale.exp().clamp_max(100) * guesses @ sentences.T
            terms["contrastive"] = -scores.log_softmax(1).diagonal().mean()
            loss = loss + config.contrastive_weight * terms["contrastive"]
        return {"loss": loss, **terms}


def _earlier_rows(
    rows: np.ndarray, needed: np.ndarray, numbers: Sequence[int], memory: int
) -> np.ndarray:
    """For each needed slot, the rows of its column in its video's earlier events, or −1."""
    event, column = np.nonzero(needed)
    back = np.arange(1, min(max(numbers), memory) + 1)
    earlier = rows[(event[:, None] - back).clip(0), column[:, None]]
    return np.where(back <= np.array(numbers)[event, None], earlier, -1)


def _targets(texts: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Each target, and the other distinct words before it in its sentence, padded with PAD."""
    targets = np.array([token for text in texts for token in text[1:]])
    said, row = np.full((len(targets), max(map(len, texts))), PAD), 0
    for text in texts:
        words = np.array(text[1:])
        same = words[:, None] == words
        counted = np.tri(len(words), k=-1, dtype=bool) & ~same & ~np.tril(same, -1).any(1)
        said[row : row + len(words), : len(words)] = np.where(counted, words, PAD)
        row += len(words)
    return targets, said
