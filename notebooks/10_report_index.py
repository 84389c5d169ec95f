# %% [markdown]
# # Which ideas improve video captions?
#
# The study's summary page. Reads `scores/`. Writes `results.csv` and `predictions/` under
# `reports/<study>`, and becomes `index.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from collections import defaultdict

from IPython.display import display

from vidlex.files import write_json, write_text
from vidlex.metrics.coco import METRICS
from vidlex.report.evidence import Evidence
from vidlex.report.figures import interval_figure
from vidlex.report.page import Page
from vidlex.study.params import TUNED
from vidlex.study.workspace import Workspace

workspace = Workspace(study)
page, evidence = Page(workspace, "index"), Evidence(workspace)
results, labels, chosen = evidence.results, evidence.labels, evidence.chosen

# %%
claims = {
    "RSFD with both components, against neither": (("rsfd", "both"), ("rsfd", "baseline")),
    "HMN against the RSFD baseline": (("hmn", "full"), ("rsfd", "baseline")),
}
claims |= {
    f"Tuning {labels[start]} on CIDEr": (key, start) for key, start in evidence.tuned.items()
}
findings = [
    f"{claim}. {evidence.sentence(key, 'CIDEr', other)}"
    + f" {evidence.sentence(key, 'LFT recall', other)}" * (key == ("rsfd", "both"))
    for claim, (key, other) in claims.items()
    if key in labels and other in labels
]
page.header(
    "Which ideas improve video captions?",
    *findings,
    f"Without reward tuning, validation data picks {labels[chosen]}, with a test CIDEr of "
    f"{results.mean(chosen, 'CIDEr'):.1f}. All of this rests on {evidence.basis()}.",
)

# %%
keys = [*evidence.experiments, *evidence.trivial]
page.figure(
    interval_figure({"test CIDEr": evidence.rows(keys, "CIDEr")}, zero_line=False),
    "cider",
    "Test CIDEr without reward tuning, with 95% intervals; crosses are single seeds. These "
    "intervals include the choice of videos, which the paired differences cancel.",
)

# %% [markdown]
# **RSFD** adds two things to a small Transformer captioner. **FAD** (Frequency-Aware Diffusion)
# blends rare words' embeddings into those of common words. **DSS** (Divergent Semantic Supervisor)
# makes each state predict its neighbours too; the number after it is the window. **HMN** supervises
# its encoder with a caption's nouns, predicate and whole text. **SCST** (self-critical training)
# tunes a finished model on CIDEr itself. **LFT recall** is the share of the references'
# low-frequency words that a caption uses.
#
# ## Trained on likelihood, and baselines

# %%
columns = [*METRICS, "LFT recall", "distinct words", "novel captions"]
page.table(
    evidence.score_table(keys, columns),
    "systems",
    f"Means over {evidence.basis()}. Scores and shares are times 100; higher is better. A novel "
    "caption is one that no training clip has. Shuffled video is "
    f"{labels[keys[0]]} shown the wrong clip; nearest neighbour copies a training caption.",
)

# %%
if evidence.tuned:
    caption = "These optimise CIDEr directly, so they do not compete with the rows above."
    tuned = page.table(evidence.score_table(list(evidence.tuned), columns), "tuned", caption)
    display(page.heading("Tuned on reward"), tuned)

# %% [markdown]
# ## Does the model look at the video?

# %%
for trivial in evidence.trivial:
    contrast = f"{labels[chosen]} against {labels[trivial].lower()}. "
    display(page.text(contrast + evidence.sentence(chosen, "CIDEr", trivial)))

# %% [markdown]
# ## Files

# %%
table = results.table().to_csv(index=False, lineterminator="\n")
write_text(workspace.output("results.csv", under="reports"), table)

folder, files = workspace.output("predictions", under="reports"), {}
groups = defaultdict(list)
for key in [*evidence.experiments, *evidence.tuned]:
    groups[key[0] + TUNED * (key in evidence.tuned)].append(key)
for name, group in groups.items():
    run = results.runs(results.chosen(group))[0]
    pairs = zip(page.corpus.clips("test"), run.captions, strict=True)
    write_json(folder / f"{name}.json", [{"image_id": c.id, "caption": t} for c, t in pairs], 0)
    files[f"predictions/{name}.json"] = f"test captions of {run.variant} at seed {run.seed}"
page.links({"results.csv": "every measurement of every run", **files})

# %%
page.footer(evidence.method_note())
