"""HGR: a caption's event, actions and entities, each matched with its own view of the frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.models.hgr.config import Config
from vidlex.models.hgr.frozen import FOCUS, TEMPERATURE, FrozenSpace
from vidlex.models.hgr.matching import local_scores
from vidlex.models.hgr.text import LEVELS, Caption, Nodes, TextEncoder
from vidlex.nn.dropout import Dropout
from vidlex.nn.matching import Frames, focused_scores
from vidlex.text.vocabulary import Vocabulary
from vidlex.training.features import Reading
from vidlex.training.model import VideoModel

FROZEN = "frozen"  # a fourth level, in the image-text model's space


class Queries(NamedTuple):
    captions: Sequence[Caption]
    sentences: Tensor | None  # their frozen embeddings, for a model that starts from them


class Model(VideoModel):
    mean: Tensor
    spread: Tensor

    def __init__(self, config: Config, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__(config, widths, vocabulary)
        self.readings = [Reading("set", config.rows)]  # of all streams side by side
        self.levels: tuple[str, ...] = LEVELS
        if not config.graph:  # the frozen space then needs no learned level beside it
            self.levels = () if config.frozen else ("event",)
        self.space = FrozenSpace(widths[0], config.dropout) if config.frozen else None
        if self.levels:
            self.text = TextEncoder(config, len(vocabulary))
            self.register_buffer("mean", torch.zeros(sum(widths)))
            self.register_buffer("spread", torch.ones(()))
            views = len(self.levels) if config.video_hierarchy else 1
            self.views = nn.Linear(sum(widths), views * config.width)
            self.dropout = Dropout(config.dropout)
            self.pool = nn.Linear(config.width, 1) if config.graph else None

    @torch.no_grad()
    def calibrate(self, frames: Tensor, sentences: Tensor | None) -> None:
        """Take statistics from the training frames and, for the frozen space, captions."""
        if self.levels:
            self.mean.copy_(frames.mean(0, dtype=torch.float32))
            self.spread.copy_(frames.float().var(0, correction=0).mean().sqrt().clamp_min(1e-6))
        if self.space and sentences is not None:
            self.space.calibrate(sentences, frames[:, : self.widths[0]])

    def encode_clips(self, rows: Tensor, real: Tensor) -> dict[str, Frames]:
        """From (clips, frames, features). The event level has one pooled frame."""
        levels, real = {}, put(real, rows.device)
        if self.levels:
            views = self.dropout(self.views((rows - self.mean) / self.spread))
            views = views.split(self.config.width, -1)
            scores = self.pool(views[0]).float() if self.pool else torch.zeros_like(rows[..., :1])
            weights = scores.masked_fill(~real[..., None], -torch.inf).softmax(1)
            levels["event"] = Frames.of((weights * views[0]).sum(1, keepdim=True), real[:, :1])
            for number, name in enumerate(self.levels[1:], 1):
                view = views[number] if self.config.video_hierarchy else views[0]
                levels[name] = Frames.of(view, real, gram=self.text.released)
        if self.space:
            adapted = self.space.video(rows[..., : self.widths[0]])
            levels[FROZEN] = Frames.of(adapted, real, gram=True)
        return levels

    def encode_queries(self, queries: Queries) -> dict[str, Nodes]:
        levels: dict[str, Nodes] = self.text(queries.captions) if self.levels else {}
        if self.space:
            vectors = self.space.text(queries.sentences)
            levels[FROZEN] = Nodes(vectors, torch.arange(len(vectors), device=vectors.device))
        return levels

    def match(self, nodes: Mapping[str, Nodes], clips: Mapping[str, Frames]) -> dict[str, Tensor]:
        """Each level's (captions, clips) scores."""
        scores: dict[str, Tensor] = {}
        for name, (vectors, owners) in nodes.items():
            if name == "event":
                scores[name] = clips[name].cosines(vectors)[0].T
            elif name == FROZEN:
                scores[name] = focused_scores(vectors, clips[name], FOCUS)
            else:
                scores[name] = local_scores(vectors, owners, len(scores["event"]), clips[name])
        return scores

    def hierarchy(self, scores: Mapping[str, Tensor]) -> Tensor:
        return torch.stack([scores[name] for name in self.levels]).mean(0)

    def fuse(self, scores: Mapping[str, Tensor]) -> Tensor:
        if not self.space:
            return self.hierarchy(scores)
        extra = self.config.graph_weight * self.hierarchy(scores) if self.levels else 0
        return scores[FROZEN] + extra

    def losses(
        self,
        queries: Queries,
        rows: Tensor,
        real: Tensor,
        own: Tensor,
        right: Tensor,
        hardest: bool,
    ) -> dict[str, Tensor]:
        """`own` is each caption's clip. `right` marks every (caption, clip) that is no negative."""
        scores = self.match(self.encode_queries(queries), self.encode_clips(rows, real))
        terms = {}
        if self.levels:
            terms["ranking"] = ranking_loss(
                self.hierarchy(scores), own, right, self.config.margin, hardest
            )
        if self.space:
            terms["softmax"] = softmax_loss(scores[FROZEN] / TEMPERATURE, own, right)
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}


def _rivals(scores: Tensor, own: Tensor, right: Tensor) -> tuple[Tensor, list[Tensor]]:
    """For each caption: its true score; its scores with wrong clips, and its clip's with wrong
    captions, each with −inf for what is not wrong."""
    wrong = scores.masked_fill(right, -torch.inf)
    return scores.gather(1, own[:, None]), [wrong, wrong.T.index_select(0, own)]


def ranking_loss(
    scores: Tensor, own: Tensor, right: Tensor, margin: float, hardest: bool
) -> Tensor:
    true, rivals = _rivals(scores, own, right)
    costs = [(margin + side - true).relu() for side in rivals]
    return torch.stack([cost.amax(1).mean() if hardest else cost.mean() for cost in costs]).sum()


def softmax_loss(logits: Tensor, own: Tensor, right: Tensor) -> Tensor:
    true, rivals = _rivals(logits, own, right)
    return -torch.stack([torch.cat([true, side], 1).log_softmax(1)[:, 0] for side in rivals]).mean()
