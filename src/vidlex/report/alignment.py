"""Where a trained HGR's nodes look."""

import textwrap
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from vidlex.models.hgr.matching import local_attention
from vidlex.models.hgr.model import Model, Queries
from vidlex.report.figures import Plot, new_plot


@torch.inference_mode()
def alignment(model: Model, query: Queries, rows: Tensor, real: Tensor) -> np.ndarray:
    """One caption's attention over one clip: (actions and then entities, frames)."""
    nodes, clips = model.encode_queries(query), model.encode_clips(rows, real)
    maps = [local_attention(clips[n].cosines(nodes[n].vectors), clips[n]) for n in model.levels[1:]]
    return torch.cat(maps, -1)[:, 0].T.numpy()


def alignment_figure(weights: np.ndarray, labels: Sequence[str]) -> Plot:
    plot, [panel] = new_plot(height=1.0 + 0.3 * len(labels))
    image = panel.imshow(weights, cmap="Blues", vmin=0, aspect="auto")
    panel.set_yticks(
        range(len(labels)),
        [textwrap.shorten(s, 36, placeholder="…") for s in labels],
        parse_math=False,
    )
    panel.set_xticks(range(weights.shape[1]), range(1, weights.shape[1] + 1))
    panel.set_xlabel("frame")
    plot.colorbar(image, label="attention", aspect=8)
    return plot
