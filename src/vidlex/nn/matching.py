"""Matching text vectors with frames. Frames are the first axis, so sums over them vectorise."""

from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from vidlex.core.device import put
from vidlex.nn.linear import linear

UNTRAINED_FOCUS = 0.04  # chosen on MSR-VTT's validation clips, for SigLIP 2


class Frames(NamedTuple):
    """Clips' frame vectors, ready to be matched with any number of nodes."""

    units: Tensor  # (frames, clips, width): of unit length, and 0 on padding
    padding: Tensor  # (frames, clips, 1): −inf there
    gram: Tensor | None  # (clips, frames, frames), of the vectors as they were

    @classmethod
    def of(cls, vectors: Tensor, real: Tensor, gram: bool = False) -> Self:
        """From (clips, frames, width), and the mask of real frames."""
        real = put(real, vectors.device)
        vectors = vectors.float() * real[..., None]
        with torch.autocast(vectors.device.type, enabled=False):
            products = vectors @ vectors.mT if gram else None
        units = F.normalize(vectors, dim=-1).transpose(0, 1).contiguous()
        return cls(units, torch.where(real, 0.0, -torch.inf).T[..., None], products)

    def cosines(self, nodes: Tensor) -> Tensor:
        """(frames, clips, nodes)."""
        products = linear(F.normalize(nodes.float(), dim=-1), self.units.flatten(0, 1))
        return products.T.float().contiguous().unflatten(0, self.units.shape[:2])

    def pooled(self, cosines: Tensor, weights: Tensor) -> Tensor:
        """(clips, nodes): the weighted cosine or, given `gram`, that with the weighted frame.

        The Gram matrix gives the length of each weighted frame without its being formed.
        """
        if self.gram is None:
            return (weights * cosines).sum(0)
        lengths = self.gram.diagonal(dim1=1, dim2=2).clamp_min(1e-20).sqrt().T[..., None]
        by_clip = weights.transpose(0, 1)
        with torch.autocast(weights.device.type, enabled=False):
            squares = (by_clip * (self.gram @ by_clip)).sum(1)
        return (weights * lengths * cosines).sum(0) * squares.clamp_min(1e-20).rsqrt()


def frozen_frames(rows: Tensor, real: Tensor) -> Frames:
    return Frames.of(F.normalize(rows.float(), dim=-1), real, gram=True)


def focused_scores(sentences: Tensor, frames: Frames, focus: float = UNTRAINED_FOCUS) -> Tensor:
    """(captions, clips): the cosine with a mean of the frames that favours those that match.

    With an infinite `focus`, it is their plain mean.
    """
    cosines = frames.cosines(sentences)
    return frames.pooled(cosines, (cosines / focus + frames.padding).softmax(0)).T
