"""The notebooks' and reports' figures."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vidlex.metrics.bootstrap import Estimate
from vidlex.text.frequency import CLASSES, FrequencyConfig, WordStatistics
from vidlex.text.vocabulary import Vocabulary
from vidlex.vectors import unit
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
CLASS_COLOURS = dict(zip(CLASSES, ("#0072B2", "#D55E00", GREY), strict=True))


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


def zipf_figure(vocabulary: Vocabulary) -> Plot:
    plot, panels = new_plot(len(vocabulary.classes), sharey=True)
    counts = np.array(list(vocabulary.counts.values()))
    for panel, (rule, classes) in zip(panels, vocabulary.classes.items(), strict=True):
        labels = np.array([classes[word] for word in vocabulary.counts])
        for name, marker in zip(CLASSES, "ox+", strict=True):
            ranks = np.flatnonzero(labels == name)
            style = {"s": 12, "lw": 0.7, "c": CLASS_COLOURS[name], "marker": marker}
            panel.scatter(ranks + 1, counts[ranks], label=f"{name} ({len(ranks):,})", **style)
        panel.set(title=f"{rule} rule", xlabel="rank of word", xscale="log", yscale="log")
        panel.legend(frameon=False)
    panels[0].set_ylabel("occurrences in training captions")
    return plot


def sensitivity_figure(
    words: WordStatistics, vocabulary: Vocabulary, config: FrequencyConfig
) -> Plot:
    """Class sizes when each threshold is scaled from a quarter to four times its setting."""
    factors = [0.25, 0.5, 1, 2, 4]
    gammas, deltas = ([f * base for f in factors] for base in (config.gamma, config.delta))
    sizes = [
        [Counter(words.by_ratio(w, gamma, delta) for w in vocabulary.counts) for gamma in gammas]
        for delta in deltas
    ]
    plot, panels = new_plot(len(CLASSES), 2.9, sharey=True)
    for panel, name in zip(panels, CLASSES, strict=True):
        grid = np.array([[cell[name] for cell in row] for row in sizes])
        top = 2 * len(vocabulary.counts)
        panel.imshow(grid, cmap="Blues", vmin=0, vmax=top, origin="lower", aspect="auto")
        for (y, x), size in np.ndenumerate(grid):
            weight = "bold" if factors[x] == factors[y] == 1 else "normal"
            panel.text(x, y, size, ha="center", va="center", fontsize=8, weight=weight)
        panel.set_xticks(range(len(factors)), [f"{g:.2g}" for g in gammas], rotation=45)
        panel.set_yticks(range(len(factors)), [f"{d:.2g}" for d in deltas])
        panel.set(title=f"{name} words", xlabel="γ (video ratio)")
    panels[0].set_ylabel("δ (corpus ratio)")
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
