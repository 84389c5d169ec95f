# %% [markdown]
# # Score every run
#
# Scores each run, and baselines that learn nothing, on validation and test data. Keeps per-clip
# statistics, so that the reports can resample them. The tables here show validation data.
#
# Reads the runs' records, and needs no weights. Writes `studies/<study>/scores/`. Takes seconds on
# the toy data and about a minute on MSR-VTT.

# %% tags=["parameters"]
study = "toy"

# %%
import pandas as pd

from vidlex.core.files import write_json
from vidlex.pipeline.results import Results
from vidlex.pipeline.scoring import Scoring
from vidlex.pipeline.stage import Stage

stage = Stage(study, "score")
scoring = Scoring(stage)

# %% tags=["figure"]
from vidlex.metrics.coco import METRICS


def validation_table(systems, metrics):
    table = Results(systems, []).table().query("split == 'val' and metric in @metrics")
    return table.pivot_table("value", ["method", "variant"], "metric", sort=False).round(1)


# %% [markdown]
# ## Clip captions
#
# - **Commonest caption**: one sentence for every clip.
# - **Nearest neighbour**: a caption copied from the most similar training clip.
# - **Shuffled video**: the first captioning arm, shown the wrong clip. It is fluent but blind.
#
# Every system is judged by the ratio rule's word classes, whichever rule it was trained with.

# %%
captions = scoring.captions()

# %% tags=["figure"]
validation_table(captions, METRICS)

# %% [markdown]
# ## Retrieval
#
# An item's rank is 1 plus the wrong items that score at least as high as its best right one. The
# baselines are random scores, and the image-text model without any training.

# %%
retrieval = scoring.retrieval()

# %% tags=["figure"]
validation_table(retrieval, ["t2v_R@1", "t2v_R@10", "v2t_R@1", "rsum"])

# %% [markdown]
# ## Paragraphs
#
# One video is one sample, and English keeps only the letters a to z. Both baselines write the
# right number of sentences: the same ones for every video, or another video's.

# %%
paragraphs = scoring.paragraphs()

# %% tags=["figure"]
validation_table(paragraphs, [*METRICS, "Div@2", "R@4"])

# %% [markdown]
# ## Store
#
# `metrics/` and `curves.csv` are what `dvc metrics show` and `dvc plots show` read.

# %%
test_videos = [clip.video.id for clip in scoring.clips["test"]]
results = Results(captions + retrieval + paragraphs, test_videos, scoring.signatures)
results.save(stage.output("scores", under="studies"))

curves = [
    (arm, seed, epoch["epoch"], round(epoch["validation"], 3))
    for (arm, seed), record in scoring.records.items()
    for epoch in record.history
]
table = pd.DataFrame(curves, columns=["variant", "seed", "epoch", "validation"])
table.to_csv(stage.output("scores/curves.csv"), index=False, lineterminator="\n")

folder = stage.output("scores/metrics")
for arm in results.arms():  # a file for each, which DVC shows as a row
    metric = results.headline(arm)
    scores = {split: round(results.mean(arm, metric, split), 1) for split in scoring.clips}
    write_json(folder / f"{arm.replace('/', '-')}.json", {metric: scores}, indent=1)
