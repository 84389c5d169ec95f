"""The paper's local attention: matching a level's nodes with frames."""

import torch
from torch import Tensor

from vidlex.nn.matching import Frames

SHARPNESS = 4.0  # the paper's λ


def local_attention(cosines: Tensor, frames: Frames) -> Tensor:
    """Each node's positive cosines are scaled to unit length over the frames, then sharpened."""
    positive = cosines.relu()
    scale = SHARPNESS * positive.square().sum(0).clamp_min(1e-20).rsqrt()
    return torch.addcmul(frames.padding, positive, scale).softmax(0)


def local_scores(nodes: Tensor, owners: Tensor, captions: int, frames: Frames) -> Tensor:
    """(captions, clips): the mean score of a caption's nodes, and 0 if it has none."""
    cosines = frames.cosines(nodes)
    each = frames.pooled(cosines, local_attention(cosines, frames)).T
    totals = each.new_zeros(captions, each.shape[1]).index_add(0, owners, each)
    counts = each.new_zeros(captions).index_add(0, owners, each.new_ones(len(owners)))
    return totals / counts.clamp_min(1)[:, None]
