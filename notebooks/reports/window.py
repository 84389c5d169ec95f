# %% [markdown]
# # Which window suits the Divergent Semantic Supervisor?
#
# Variants with FAD that differ only in their window. Reads the scores, and becomes `window.html`.
# Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "rsfd"  # the method or task of which the study must have an arm

# %%
from collections import defaultdict
from dataclasses import replace

from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.plots.figures import interval_figure
from vidlex.report.page import Page

page = Page(study, "window")
evidence = page.evidence

families = defaultdict(dict)
for name in evidence.of_method("rsfd"):
    arm = evidence.arms[name]
    if arm.model.fad:
        all_but_window = replace(arm.model, window=1), arm.training, tuple(arm.streams)
        families[all_but_window][arm.model.window] = name
sweep = dict(sorted(max(families.values(), key=len, default={}).items()))
arms = list(sweep.values())

# %%
findings = ["Fewer than two windows were trained, so there is nothing to compare."]
if len(sweep) > 1:
    smallest, *larger = sweep
    best = max(sweep, key=lambda window: evidence.results.mean(sweep[window], "CIDEr", "val"))
    findings = [
        f"Validation data prefers window {best}. Against window {smallest}, on {evidence.basis()}:",
        *(f"Window {w}: {evidence.sentence(sweep[w], 'CIDEr', arms[0])}" for w in larger),
    ]
if absent := [str(window) for window in (1, 3, 5, 7) if window not in sweep]:
    findings.append(f"Windows not run in this study: {', '.join(absent)}.")
page.header("Which window suits the Divergent Semantic Supervisor?", *findings)

# %%
if len(sweep) > 1:
    panels = {
        f"change in {m}": evidence.rows(arms[1:], m, arms[0])
        for m in ("CIDEr", "UMT recall", "LFT recall")
    }
    caption = (
        f"Paired differences from window {smallest}, with 95% intervals; crosses are single seeds. "
        "Right of the line is better. UMT and LFT are the two classes of rare words."
    )
    display(page.figure(interval_figure(panels), "window", caption))

# %% [markdown]
# At window 2r + 1, each decoder state also predicts the r words before and the r words after its
# own target. Window 1 is FAD alone. The extra predictions are made in training only.
#
# ## Scores

# %%
if arms:
    scores = evidence.score_table(arms, [*METRICS, "LFT recall", "distinct words"])
    scores.insert(1, "Window", list(sweep))
    caption = f"Means over {evidence.basis()}, times 100; higher is better."
    display(page.table(scores, "window_scores", caption))

# %%
page.footer(evidence.method_note())
