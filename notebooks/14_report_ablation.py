# %% [markdown]
# # What does each of RSFD's components add?
#
# FAD, DSS and both, each as a paired difference from the baseline. Reads `scores/`, and becomes
# `ablation.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import interval_figure
from vidlex.report.evidence import Evidence
from vidlex.report.page import Page

workspace = Workspace(study)
page, evidence = Page(workspace, "ablation"), Evidence(workspace)
plain, names = ("rsfd", "baseline"), ["baseline", "fad", "dss", "both", "both_count"]
present = evidence.present("rsfd", *names)
keys = present[1:] if plain in present else []
absent = [name for name in names if ("rsfd", name) not in present]

page.header(
    "What does each of RSFD's components add?",
    f"Against the baseline, on {evidence.basis()}:" if keys else "There is nothing to compare.",
    *(f"{evidence.labels[key]}: {evidence.sentence(key, 'CIDEr', plain)}" for key in keys),
    *([f"Not run in this study: {', '.join(absent)}."] if absent else []),
)

# %%
if keys:
    panels = {
        f"change in {m}": evidence.rows(keys, m, plain)
        for m in ("CIDEr", "UMT recall", "LFT recall")
    }
    caption = (
        "Paired differences from the baseline, with 95% intervals; crosses are single seeds. "
        "Right of the line is better. UMT and LFT are the two classes of rare words."
    )
    display(page.figure(interval_figure(panels), "ablation", caption))

# %% [markdown]
# **FAD** blends rare words' embeddings into common words'. **DSS** has each state predict its
# neighbours, within the window given after it. Variants with the same seed start from the same
# weights and see the same batches.
#
# ## Scores

# %%
page.table(
    evidence.score_table(present, [*METRICS, "LFT recall", "distinct words"]),
    "ablation_scores",
    f"Means over {evidence.basis()}, times 100; higher is better.",
)

# %% [markdown]
# ## Differences from the baseline

# %%
page.table(
    evidence.difference_table(keys, [*METRICS, "LFT recall", "UMT recall"], plain),
    "ablation_differences",
    "Test differences. LFT and UMT recall are the shares of the references' low-frequency, and "
    "rare but typical, words that the captions use.",
)

# %%
page.footer(evidence.method_note())
