"""Tables and figures about a vocabulary's frequency classes."""

from collections import Counter

import numpy as np
import pandas as pd

from vidlex.plots.figures import GREY, Plot, new_plot
from vidlex.text.frequency import CLASSES, FrequencyConfig, WordStatistics
from vidlex.text.vocabulary import Vocabulary

CLASS_COLOURS = dict(zip(CLASSES, ("#0072B2", "#D55E00", GREY), strict=True))


def class_table(vocabulary: Vocabulary) -> pd.DataFrame:
    rows = []
    for rule, classes in vocabulary.classes.items():
        for name in CLASSES:
            words = [word for word in vocabulary.counts if classes[word] == name]
            share = sum(vocabulary.counts[w] for w in words) / sum(vocabulary.counts.values())
            samples = ", ".join(words[:: max(len(words) // 6, 1)][:6])
            rows.append((rule, name, len(words), 100 * share, samples))
    return pd.DataFrame(
        rows, columns=["Rule", "Class", "Words", "Tokens (%)", "Evenly spaced samples"]
    )


def tail_finding(vocabulary: Vocabulary, gamma: float) -> str:
    rare = class_table(vocabulary).query("Rule == 'ratio' and Class == 'LFT'").iloc[0]
    if not rare["Words"]:
        return (
            f"No word is low-frequency at γ = {gamma:g}, so diffusion by the ratio rule does "
            "nothing here. Videos with few captions need a larger γ; see the second figure."
        )
    return (
        f"{rare['Words']:,} of {len(vocabulary.counts):,} words are low-frequency (LFT), and they "
        f"make up {rare['Tokens (%)']:.1f}% of the training tokens."
    )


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
