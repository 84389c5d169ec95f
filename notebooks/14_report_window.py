# %% [markdown]
# # Which window suits the Divergent Semantic Supervisor?
#
# Variants with FAD that differ only in their window. Reads `scores/`, and becomes `window.html`.
# Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from collections import defaultdict
from dataclasses import replace

from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import interval_figure
from vidlex.report.evidence import Evidence
from vidlex.report.page import Page

workspace = Workspace(study)
page, evidence = Page(workspace, "window"), Evidence(workspace)

families = defaultdict(dict)
for key, e in evidence.experiments.items():
    if key[0] == "rsfd" and e.model.fad:
        families[replace(e.model, window=1), e.training, tuple(e.streams)][e.model.window] = key
sweep = dict(sorted(max(families.values(), key=len, default={}).items()))
keys = list(sweep.values())

# %%
findings = ["Fewer than two windows were trained, so there is nothing to compare."]
if len(sweep) > 1:
    smallest, *larger = sweep
    best = max(sweep, key=lambda window: evidence.results.mean(sweep[window], "CIDEr", "val"))
    findings = [
        f"Validation data prefers window {best}. Against window {smallest}, on {evidence.basis()}:",
        *(f"Window {w}: {evidence.sentence(sweep[w], 'CIDEr', keys[0])}" for w in larger),
    ]
if absent := [str(window) for window in (1, 3, 5, 7) if window not in sweep]:
    findings.append(f"Windows not run in this study: {', '.join(absent)}.")
page.header("Which window suits the Divergent Semantic Supervisor?", *findings)

# %%
if len(sweep) > 1:
    panels = {
        f"change in {m}": evidence.rows(keys[1:], m, keys[0])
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
scores = evidence.score_table(keys, [*METRICS, "LFT recall", "distinct words"])
scores.insert(1, "Window", list(sweep))
page.table(scores, "window_scores", f"Means over {evidence.basis()}, times 100; higher is better.")

# %%
page.footer(evidence.method_note())
