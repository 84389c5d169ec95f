"""The figures that any method's notebooks and reports may use."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vidlex.core.vectors import unit
from vidlex.metrics.bootstrap import Estimate
from vidlex.video.store import FeatureStore

# Okabe and Ito's colours, then seven of Tol's; both sets are made for colour-blind readers.
PALETTE: tuple[str, ...] = (
    "#000000",
    "#E69F00",
    "#009E73",
    "#0072B2",
    "#56B4E9",
    "#CC79A7",
    "#D55E00",
)
PALETTE += ("#AA4499", "#999933", "#44AA99", "#882255", "#332288", "#117733", "#CC6677")
GREY = "#8A8A8A"


class Plot(Figure):
    """A figure that shows itself in a notebook, without pyplot's global state."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
        return buffer.getvalue()


class Row(NamedTuple):
    """One system's estimate, and its value at each seed."""

    label: str
    colour: str
    estimate: Estimate
    seeds: Sequence[float]


def new_plot(count: int = 1, height: float = 3.0, **options: Any) -> tuple[Plot, Any]:
    plot = Plot((7.5, height), layout="constrained")
    panels = plot.subplots(1, count, squeeze=False, **options)[0]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return plot, panels


def similarity_figure(stores: Mapping[str, FeatureStore], videos: Sequence[str]) -> Plot:
    plot, panels = new_plot(len(stores))
    for panel, (name, store) in zip(panels, stores.items(), strict=True):
        rows = np.concatenate([store[video]["features"] for video in videos]).astype(np.float32)
        if len(rows):
            rows = unit(rows - rows.mean(0))
            panel.imshow(rows @ rows.T, vmin=-1, vmax=1, cmap="RdBu_r")
        panel.set(title=f"{name}: cosine", xlabel=f"rows of {len(videos)} videos")
    return plot


def learning_figure(history: Sequence[Mapping[str, float]], metric: str = "CIDEr") -> Plot:
    plot, panels = new_plot(2, 2.6)
    titles = {"loss": "training loss", "validation": f"validation {metric}"}
    for panel, (name, title) in zip(panels, titles.items(), strict=True):
        rows = [row for row in history if name in row]
        panel.plot([row["epoch"] for row in rows], [row[name] for row in rows], marker=".")
        panel.set(xlabel="epoch", ylabel=title)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return plot


def histogram_figure(
    values: Sequence[float] | np.ndarray, label: str, unit: str, whole: bool = False
) -> Plot:
    plot, [panel] = new_plot(height=2.4)
    top = int(max(values, default=0))
    bins = np.arange(-0.5, top + 1, 1) if whole and top < 100 else 30
    panel.hist(values, bins, color=PALETTE[3])
    panel.set(xlabel=label, ylabel=unit)
    panel.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    panel.xaxis.set_major_locator(MaxNLocator(integer=whole))
    return plot


def interval_figure(metrics: Mapping[str, Sequence[Row]], zero_line: bool = True) -> Plot:
    """A panel for each axis label, with a row for each system: mean, interval and seeds."""
    rows = next(iter(metrics.values()))
    plot, panels = new_plot(len(metrics), 1.1 + 0.36 * len(rows), sharey=True)
    for panel, (title, group) in zip(panels, metrics.items(), strict=True):
        if zero_line:
            panel.axvline(0, color=GREY, lw=1)
        for y, (_, colour, estimate, seeds) in enumerate(group):
            if np.isnan(estimate.value):
                place = panel.get_yaxis_transform()
                panel.text(0.02, y, "undefined", color=GREY, va="center", transform=place)
                continue
            panel.plot([estimate.low, estimate.high], [y, y], color=colour, lw=2)
            panel.plot(estimate.value, y, "o", color=colour)
            if len(seeds) > 1:
                panel.plot(seeds, [y + 0.24] * len(seeds), "x", color=colour, ms=4)
        panel.set_xlabel(title.replace(" in ", " in\n") if len(metrics) > 2 else title)
        panel.xaxis.set_major_locator(MaxNLocator(8 // len(metrics) + 1))
    panels[0].set_yticks(range(len(rows)), [row.label for row in rows])
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    return plot


def claims_figure(claims: pd.DataFrame) -> Plot:
    """A panel for each method, since their scores have different scales."""
    groups = list(claims.groupby("method", sort=False))
    plot = Plot((7.5, 0.26 * len(claims) + 0.75 * len(groups)), layout="constrained")
    heights = [len(group) for _, group in groups]
    panels = plot.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0]
    for panel, (method, rows) in zip(panels, groups, strict=True):
        places = range(len(rows))
        panel.axvline(0, color=GREY, lw=1)
        panel.hlines(places, rows["low"], rows["high"], PALETTE[3], lw=2)
        panel.plot(rows["difference"], places, "o", color=PALETTE[3])
        panel.set_yticks(places, rows["claim"])
        panel.set_ylim(len(rows) - 0.4, -0.6)
        panel.set_title(f"{method}: gain in {rows['metric'].iloc[0]}", loc="left", fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    return plot


def curves_figure(
    runs: Sequence[tuple[str, str, Sequence[Mapping[str, float]]]], titles: Mapping[str, str]
) -> Plot:
    """A panel for each logged figure, with a line for each run's label, colour and history."""
    plot, panels = new_plot(len(titles), 2.9)
    for panel, (name, title) in zip(panels, titles.items(), strict=True):
        for label, colour, history in runs:
            points = [(row["epoch"], row[name]) for row in history if name in row]
            panel.plot(*zip(*points, strict=True), marker=".", color=colour, label=label)
        panel.set(xlabel="epoch", ylabel=title)
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    lines = {line.get_label(): line for line in panels[0].lines}  # seeds share a label
    plot.legend(lines.values(), lines, loc="outside upper center", ncols=2, frameon=False)
    return plot
