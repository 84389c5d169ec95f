"""Drawn role graphs."""

import textwrap
from collections.abc import Sequence

import numpy as np

from vidlex.models.hgr.graph import Graph
from vidlex.plots.figures import GREY, Plot, new_plot

_FILLS = "#E6E6E6", "#FBD9C0", "#CFE6F5"  # event, action, entity


def graph_figure(graphs: Sequence[Graph]) -> Plot:
    """Graphs one under another, each with its event at the left and its entities at the right."""
    heights = [max(len(graph.entities), len(graph.actions), 2) + 0.4 for graph in graphs]
    plot, [panel] = new_plot(height=0.2 + 0.42 * sum(heights))
    for graph, top, height in zip(graphs, np.cumsum([0, *heights]), heights, strict=False):
        labels = [
            [textwrap.fill(" ".join(graph.words), 26, max_lines=4)],
            [graph.phrase(node) for node in graph.actions],
            [
                f"{n.label}: {textwrap.shorten(graph.phrase(n), 34, placeholder='…')}"
                for n in graph.entities
            ],
        ]
        places = [
            [(x, top + (row + 0.5) * (height - 0.4) / len(texts)) for row in range(len(texts))]
            for x, texts in zip((0.28, 0.42, 0.56), labels, strict=True)
        ]
        edges = [(places[0][0], place) for place in places[1]]
        for a, b in edges + [(places[1][a], places[2][e]) for a, e in graph.links]:
            panel.plot(*zip(a, b, strict=True), color=GREY, lw=1)
        for texts, points, fill, side in zip(
            labels, places, _FILLS, ("right", "center", "left"), strict=True
        ):
            box = {"boxstyle": "round", "fc": fill, "ec": GREY, "lw": 0.6}
            for text, point in zip(texts, points, strict=True):
                panel.text(*point, text, ha=side, va="center", size=9, bbox=box, parse_math=False)
    panel.set(xlim=(0, 1), ylim=(sum(heights) - 0.4, 0))
    panel.set_axis_off()
    return plot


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
