"""Each method's objective the plain way: random batches, a video for each caption, and padding."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import plain_hgr
import plain_vltint
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.models import hmn
from vidlex.models.hgr.model import ranking_loss
from vidlex.models.hgr.objective import Ranking
from vidlex.models.vltint.objective import Storytelling
from vidlex.text.vocabulary import PAD
from vidlex.training.captioning import Likelihood
from vidlex.training.packing import Row


class PlainLikelihood(Likelihood):
    def __init__(self, model: nn.Module, *arguments: object) -> None:
        super().__init__(model, *arguments)
        if isinstance(model, hmn.Model):
            model.token_losses = self._padded_losses

    def batches(self, epoch: int, rng: np.random.Generator) -> list[Sequence[Row]]:
        rows = [Row(clip, [n]) for clip, texts in enumerate(self.ids) for n in range(len(texts))]
        return list(batched([rows[n] for n in rng.permutation(len(rows))], self.config.batch_size))

    def _padded_losses(self, state: object, batch: object) -> Tensor:
        model, states = self.model, []
        tokens, targets = batch.tokens.to(model.device), batch.targets.to(model.device)
        for column in tokens[:, : int((batch.targets != PAD).sum(1).max())].split(1, 1):
            output, _, state = model.generator.step(column, state)
            states.append(output)
        logits, targets = model.head(torch.cat(states, 1)), targets[:, : len(states)].flatten()
        return F.cross_entropy(logits.flatten(0, 1), targets, reduction="none")[targets != PAD]


class PlainRanking(Ranking):
    """Give it one caption a row."""

    def __init__(self, model: nn.Module, *arguments: object) -> None:
        super().__init__(model, *arguments)
        model.losses = self._padded_losses

    def _padded_losses(self, queries, rows, real, own, right, hardest) -> dict[str, Tensor]:
        scores = plain_hgr.scores(self.model, queries.captions, rows, real.to(rows.device))
        return {"loss": ranking_loss(scores, own, right, self.model.config.margin, hardest)}


class PlainStorytelling(Storytelling):
    def __init__(self, model: nn.Module, *arguments: object) -> None:
        super().__init__(model, *arguments)
        model.forward = lambda videos, texts: plain_vltint.forward(model, videos, texts)


class TorchCaptioner(nn.Module):
    """RSFD's released sizes from torch.nn layers, without FAD."""

    reads_eos = False

    def __init__(self, like: nn.Module) -> None:
        super().__init__()
        self.vocabulary, self.readings, width = like.vocabulary, like.readings, like.config.width
        self.embed = nn.ModuleList(nn.Linear(features, width) for features in like.widths)
        self.highway = nn.ModuleList(nn.Linear(width, 2 * width) for _ in like.widths)
        self.words = nn.Embedding(len(like.vocabulary), width)
        self.positions = nn.Embedding(like.vocabulary.max_words + 2, width)
        self.decoder = nn.TransformerDecoderLayer(
            width, like.config.heads, 4 * width, like.config.dropout, "gelu", batch_first=True
        )
        self.head = nn.Linear(width, len(like.vocabulary), bias=False)

    def losses(self, streams: Sequence[Tensor], batch: object) -> dict[str, Tensor]:
        memory, length = [], int((batch.targets != PAD).sum(1).max())
        tokens, targets = (t[:, :length].to(streams[0].device) for t in batch[:2])
        for rows, embed, highway in zip(streams, self.embed, self.highway, strict=True):
            candidate, gate = highway(u := embed(rows)).chunk(2, -1)
            memory.append(torch.lerp(candidate.tanh(), u, gate.sigmoid()))
        x = self.words(tokens) + self.positions.weight[:length]
        mask = nn.Transformer.generate_square_subsequent_mask(length, x.device)
        logits = self.head(self.decoder(x, torch.cat(memory, 1), mask, tgt_is_causal=True))
        return {"loss": F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PAD)}
