# %% [markdown]
# # Score every run
#
# Scores each run, and baselines that learn nothing, on validation and test data. Keeps per-clip
# statistics, so that the reports can resample them. The tables here show validation data.
#
# Reads the runs of the study's grid. Writes `scores/`. Takes seconds on the toy data and about a
# minute on MSR-VTT.

# %% tags=["parameters"]
study = "toy"

# %%
import pandas as pd

from vidlex.core.files import write_json
from vidlex.metrics.coco import METRICS
from vidlex.metrics.paragraphs import PARAGRAPH_METRICS
from vidlex.pipeline.results import Results
from vidlex.pipeline.scoring import Scoring
from vidlex.pipeline.workspace import Workspace

workspace = Workspace(study)
scoring = Scoring(workspace)


def validation_table(systems, metrics):
    table = Results(systems, []).table().query("split == 'val' and metric in @metrics")
    return table.pivot_table("value", ["method", "variant"], "metric", sort=False).round(1)


# %% [markdown]
# ## Clip captions
#
# - **Commonest caption**: one sentence for every clip.
# - **Nearest neighbour**: a caption copied from the most similar training clip.
# - **Shuffled video**: the grid's first variant, shown the wrong clip. It is fluent but blind.
#
# Every system is judged by the ratio rule's word classes, whichever rule it was trained with.

# %%
captions = scoring.captions()
validation_table(captions, METRICS)

# %% [markdown]
# ## Retrieval
#
# An item's rank is 1 plus the wrong items that score at least as high as its best right one. The
# baselines are random scores, and the image-text model without any training.

# %%
retrieval = scoring.retrieval()
validation_table(retrieval, ["t2v_R@1", "t2v_R@10", "v2t_R@1", "rsum"])

# %% [markdown]
# ## Paragraphs
#
# One video is one sample, with every character outside a to z made a space. Both baselines write
# the right number of sentences: the same ones for every video, or another video's.

# %%
paragraphs = scoring.paragraphs()
validation_table(paragraphs, PARAGRAPH_METRICS)

# %% [markdown]
# ## Store
#
# `metrics/` and `curves.csv` are what `dvc metrics show` and `dvc plots show` read.

# %%
results = Results(captions + retrieval + paragraphs, [c.video.id for c in scoring.clips["test"]])
folder = workspace.output("scores")
results.save(folder / "results.json")

curves = [
    (f"{method} {variant}", seed, epoch["epoch"], round(epoch["validation"], 3))
    for method, variant, seed, history in scoring.files("history")
    for epoch in history
]
table = pd.DataFrame(curves, columns=["variant", "seed", "epoch", "validation"])
table.to_csv(folder / "curves.csv", index=False, lineterminator="\n")

for key in results.variants():  # a file for each, which DVC shows as a row
    metric = results.headline(key)
    scores = {split: round(results.mean(key, metric, split), 1) for split in scoring.clips}
    write_json(folder / "metrics" / f"{'-'.join(key)}.json", {metric: scores}, indent=1)
