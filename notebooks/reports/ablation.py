# %% [markdown]
# # What does each of RSFD's components add?
#
# FAD, DSS and both, each as a paired difference from the baseline. Reads the scores, and becomes
# `ablation.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "rsfd"  # the method or task of which the study must have an arm

# %%
from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.plots.figures import interval_figure
from vidlex.report.page import Page

page = Page(study, "ablation")
evidence = page.evidence
plain, names = "rsfd/baseline", ["baseline", "fad", "dss", "both", "both_count"]
present = evidence.present(*(f"rsfd/{name}" for name in names))
arms = present[1:] if plain in present else []
absent = [name for name in names if f"rsfd/{name}" not in present]
present = present or evidence.of_method("rsfd")

page.header(
    "What does each of RSFD's components add?",
    f"Against the baseline, on {evidence.basis()}:" if arms else "There is nothing to compare.",
    *(f"{evidence.labels[arm]}: {evidence.sentence(arm, 'CIDEr', plain)}" for arm in arms),
    *([f"Not run in this study: {', '.join(absent)}."] if absent else []),
)

# %%
if arms:
    panels = {
        f"change in {m}": evidence.rows(arms, m, plain)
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
    evidence.difference_table(arms, [*METRICS, "LFT recall", "UMT recall"], plain),
    "ablation_differences",
    "Test differences. LFT and UMT recall are the shares of the references' low-frequency, and "
    "rare but typical, words that the captions use.",
)

# %%
page.footer(evidence.method_note())
