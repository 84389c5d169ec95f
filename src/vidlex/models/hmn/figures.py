"""Figures of a trained HMN."""

from collections.abc import Mapping, Sequence

import numpy as np

from vidlex.plots.figures import Plot, new_plot


def attention_figure(
    words: Sequence[str], parts: Mapping[str, np.ndarray], entities: Sequence[str]
) -> Plot:
    """One panel a module, with a row for each word. Colour is the share within the panel."""
    plot, panels = new_plot(len(parts), 1.5 + 0.22 * len(words), sharey=True)
    shares = {name: weights / weights.sum(1, keepdims=True) for name, weights in parts.items()}
    top = max(share.max() for share in shares.values())
    for panel, (name, weights) in zip(panels, parts.items(), strict=True):
        image = panel.imshow(shares[name], cmap="Blues", vmin=0, vmax=top, aspect="auto")
        columns = range(weights.shape[1])
        if name == "entity":
            panel.set_xticks(columns, entities, rotation=90, parse_math=False)
        else:
            panel.set_xticks(columns, [column + 1 for column in columns])
        panel.set(title=f"{name} module", xlabel="query" if name == "entity" else "frame")
    panels[0].set_yticks(range(len(words)), words, parse_math=False)
    plot.colorbar(image, ax=panels, label="attention")
    return plot
