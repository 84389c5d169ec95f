"""Scoring many captions against many clips: each is encoded once, and matched in small blocks."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from vidlex.models.hgr.model import FROZEN, Model, Queries
from vidlex.nn.matching import Frames
from vidlex.training.retrieval import FUSED

CAPTIONS_AT_ONCE = 256


class Gallery:
    """Encoded clips. Scores are in float32, since bfloat16 would manufacture ties."""

    @torch.inference_mode()
    def __init__(self, model: Model, blocks: Iterable[Sequence[Tensor]]) -> None:
        """Each block is some clips' rows, and the mask of the real ones."""
        self.model = model.eval()
        self.blocks: list[dict[str, Frames]] = [model.encode_clips(*block) for block in blocks]
        self.sizes = [next(iter(block.values())).units.shape[1] for block in self.blocks]
        self.hubness = [model.space.hubness(b[FROZEN]) if model.space else 0 for b in self.blocks]

    @torch.inference_mode()
    def scores(self, queries: Queries, level: str = FUSED) -> np.ndarray:
        """(captions, clips), of all levels together or of one."""
        edges, count = np.cumsum([0, *self.sizes]), len(queries.captions)
        matrix = np.empty((count, edges[-1]), np.float32)
        for first in range(0, count, CAPTIONS_AT_ONCE):
            rows = slice(first, first + CAPTIONS_AT_ONCE)
            sentences = None if queries.sentences is None else queries.sentences[rows]
            nodes = self.model.encode_queries(Queries(queries.captions[rows], sentences))
            if level != FUSED:  # `match` counts the captions by their event nodes
                nodes = {name: nodes[name] for name in nodes if name in (level, "event")}
            for number, block in enumerate(self.blocks):
                scores = self.model.match(nodes, block)
                if level == FUSED:
                    scores[FUSED] = self.model.fuse(scores) - self.hubness[number]
                matrix[rows, edges[number] : edges[number + 1]] = scores[level].cpu().numpy()
        return matrix
