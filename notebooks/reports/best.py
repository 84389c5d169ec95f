# %% [markdown]
# # How far can frozen features go?
#
# This project's own recipe beside the papers' captioners. Reads the scores, and becomes
# `best.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "best"  # the method or task of which the study must have an arm

# %%
from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.plots.figures import interval_figure
from vidlex.report.page import Page

page = Page(study, "best")
evidence = page.evidence
results, labels = evidence.results, evidence.labels

findings, shown = [], []
for kind, arms in {"Without": evidence.trained(), "With": list(evidence.tuned)}.items():
    if ours := [arm for arm in arms if evidence.arms[arm].method == "best"]:
        chosen, others = results.chosen(ours), [arm for arm in arms if arm not in ours]
        finding = (
            f"{kind} reward tuning, validation data picks {labels[chosen]}: a test CIDEr of "
            f"{results.mean(chosen, 'CIDEr'):.1f}, with "
            f"{results.mean(chosen, 'distinct words'):,.0f} distinct words."
        )
        if others:
            shown.append(rival := results.chosen(others))
            finding += f" Against {labels[rival]}, {evidence.sentence(chosen, 'CIDEr', rival)}"
        findings.append(finding)
        shown += ours
basis = f"On {evidence.basis()}:" if shown else "The best recipe was not run in this study."
page.header("How far can frozen features go?", basis, *findings)

# %% [markdown]
# The recipe is a small Transformer with three additions. It reads the **scene words** that the
# image-text model finds in the frames. It learns each caption with a **grade** for how typical that
# is, and writes at the best grade. With **consensus**, it draws many captions and says the one that
# agrees most with its own samples and with the captions of similar training clips.
#
# Grades and consensus both measure agreement by CIDEr on training captions, so they favour that
# metric too, though no reward trains the weights. The other columns show what else changes.

# %%
tail = ["HFT recall", "UMT recall", "LFT recall", "distinct words", "novel captions"]
if shown:
    plot = interval_figure({"test CIDEr": evidence.rows(shown, "CIDEr")}, zero_line=False)
    means = f"Means over {evidence.basis()}, times 100."
    display(
        page.figure(plot, "best", "Test CIDEr with 95% intervals; crosses are single seeds."),
        page.heading("Candidates"),
        page.table(
            evidence.score_table(shown, METRICS),
            "best",
            f"{means} The other methods' best on validation data stand beside them.",
        ),
        page.heading("The long tail"),
        page.table(
            evidence.score_table(shown, [*tail, "bad endings"]),
            "best_tail",
            f"{means} A gain from blander captions would show as fewer words and lower recall.",
        ),
    )

# %%
page.footer(evidence.method_note())
