"""Where a trained HGR's nodes look."""

import numpy as np
import torch
from torch import Tensor

from vidlex.models.hgr.matching import local_attention
from vidlex.models.hgr.model import Model, Queries


@torch.inference_mode()
def alignment(model: Model, query: Queries, rows: Tensor, real: Tensor) -> np.ndarray:
    """One caption's attention over one clip: (actions and then entities, frames)."""
    nodes, clips = model.encode_queries(query), model.encode_clips(rows, real)
    maps = [local_attention(clips[n].cosines(nodes[n].vectors), clips[n]) for n in model.levels[1:]]
    return torch.cat(maps, -1)[:, 0].T.numpy()
