# %% [markdown]
# # Do frequency diffusion and neighbour supervision help?
#
# The study's summary page. Reads `scores/`. Writes `results.csv` and `predictions/` under
# `reports/<study>`, and becomes `index.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from IPython.display import display

from vidlex.files import write_json, write_text
from vidlex.metrics.coco import METRICS
from vidlex.report.evidence import Evidence
from vidlex.report.figures import interval_figure
from vidlex.report.page import Page
from vidlex.study.results import BASELINE
from vidlex.study.workspace import Workspace

workspace = Workspace(study)
page, evidence = Page(workspace, "index"), Evidence(workspace)
results, labels = evidence.results, evidence.labels
chosen = results.chosen("rsfd")

# %%
findings = [
    f"On validation data the best variant is {labels[chosen]}. Its test CIDEr is "
    f"{results.mean(chosen, 'CIDEr'):.1f}; the commonest caption scores "
    f"{results.mean((BASELINE, 'commonest'), 'CIDEr'):.1f}."
]
if len(pair := evidence.present("rsfd", "baseline", "both")) == 2:
    plain, both = pair
    findings.insert(
        0,
        f"{labels[both]} against the same captioner without them, on {evidence.basis()}. "
        f"{evidence.sentence(both, 'CIDEr', plain)} {evidence.sentence(both, 'LFT recall', plain)}",
    )
page.header("Do frequency diffusion and neighbour supervision help?", *findings)

# %% [markdown]
# RSFD adds two things to a small Transformer captioner. **FAD** (Frequency-Aware Diffusion) blends
# rare words' embeddings into those of common words. **DSS** (Divergent Semantic Supervisor) makes
# each state predict its neighbours too; the number after it is the window. **LFT recall** is the
# share of the references' low-frequency words that a caption uses.

# %%
keys = results.variants()
page.figure(
    interval_figure({"test CIDEr": evidence.rows(keys, "CIDEr")}, zero_line=False),
    "cider",
    "Each system's test CIDEr with its 95% interval; crosses are single seeds. These intervals "
    "include the choice of videos, which the paired differences cancel.",
)

# %% [markdown]
# ## All systems

# %%
page.table(
    evidence.score_table(keys, [*METRICS, "LFT recall", "distinct words", "novel captions"]),
    "systems",
    f"Means over {evidence.basis()}. Scores and shares are times 100; higher is better. A novel "
    "caption is one that no training clip has. Shuffled video is "
    f"{labels[keys[0]]} shown the wrong clip; nearest neighbour copies a training caption.",
)

# %% [markdown]
# ## Does the model look at the video?

# %%
for name in ("commonest", "shuffled", "nearest"):
    trivial = (BASELINE, name)
    contrast = f"{labels[chosen]} against {labels[trivial].lower()}. "
    display(page.text(contrast + evidence.sentence(chosen, "CIDEr", trivial)))

# %% [markdown]
# ## Files

# %%
table = results.table().to_csv(index=False, lineterminator="\n")
write_text(workspace.output("results.csv", under="reports"), table)

folder, files = workspace.output("predictions", under="reports"), {}
for method in workspace.params.grid(study).variants:
    run = results.runs(results.chosen(method))[0]
    pairs = zip(page.corpus.clips("test"), run.captions, strict=True)
    write_json(folder / f"{method}.json", [{"image_id": c.id, "caption": t} for c, t in pairs], 0)
    files[f"predictions/{method}.json"] = f"test captions of {run.variant} at seed {run.seed}"
page.links({"results.csv": "every measurement of every run", **files})

# %%
page.footer(evidence.method_note())
