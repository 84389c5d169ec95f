# %% [markdown]
# # Score every run
#
# Scores each run's captions, and three baselines that learn nothing, on validation and test
# clips. Keeps per-clip statistics, so that the reports can resample them.
#
# Reads the runs of the study's grid. Writes `scores/`. Takes seconds on the toy data and about a
# minute on MSR-VTT.

# %% tags=["parameters"]
study = "toy"

# %%
import json

import pandas as pd

from vidlex.files import write_json
from vidlex.metrics.coco import METRICS, coco_measures
from vidlex.metrics.longtail import LongTail
from vidlex.study.baselines import commonest_caption, nearest_captions, with_shuffled_video
from vidlex.study.results import BASELINE, Results, System
from vidlex.study.workspace import Workspace

workspace = Workspace(study)
grid, corpus = workspace.params.grid(study), workspace.corpus()
train = corpus.clips("train")
clips = {split: corpus.clips(split) for split in ("val", "test")}

# %% [markdown]
# ## The models' captions

# %%
systems, curves = [], []
for method, variant in grid.models():
    for seed in grid.seeds:
        folder = workspace.input(f"models/{method}/{variant}-{seed}")
        for split in clips:
            output = json.loads((folder / f"{split}.json").read_bytes())
            by_id = {item["image_id"]: item["caption"] for item in output}
            captions = [by_id[clip.id] for clip in clips[split]]
            systems.append(System(method, variant, seed, split, captions, {}))
        for epoch in json.loads((folder / "history.json").read_bytes()):
            point = {name: epoch[name] for name in ("epoch", "validation")}
            curves.append({"variant": f"{method} {variant}", "seed": seed, **point})

# %% [markdown]
# ## The baselines
#
# - **Commonest caption**: one sentence for every clip.
# - **Nearest neighbour**: a caption copied from the most similar training clip.
# - **Shuffled video**: the grid's first variant, shown the wrong clip. It is fluent but blind.

# %%
first = grid.models()[0]
stores = workspace.stores(workspace.params.experiment(study, *first).streams)
nearest = iter(nearest_captions(train, clips["val"] + clips["test"], stores))
constant = commonest_caption(train)
for split, group in clips.items():
    systems.append(System(BASELINE, "commonest", 0, split, [constant] * len(group), {}))
    systems.append(System(BASELINE, "nearest", 0, split, [next(nearest) for _ in group], {}))
    for run in Results(systems, []).runs(first, split):
        captions = with_shuffled_video(run.captions, run.seed)
        systems.append(System(BASELINE, "shuffled", run.seed, split, captions, {}))

# %% [markdown]
# ## Measure
#
# Every system is judged by the ratio rule's word classes, whichever rule it was trained with.

# %%
classes = workspace.vocabulary().classes["ratio"]
training_captions = [text for clip in train for text in clip.captions]
for split, group in clips.items():
    references = [clip.captions for clip in group]
    long_tail = LongTail(references, classes, training_captions)
    batch = [system for system in systems if system.split == split]
    for system, coco in zip(
        batch, coco_measures([s.captions for s in batch], references), strict=True
    ):
        system.measures = coco | long_tail(system.captions)
results = Results(systems, [clip.video.id for clip in clips["test"]])

# %% [markdown]
# ## Store
#
# `metrics.json` and `curves.csv` are what `dvc metrics show` and `dvc plots show` read.

# %%
folder = workspace.output("scores")
results.save(folder / "results.json")
pd.DataFrame(curves).round(3).to_csv(folder / "curves.csv", index=False, lineterminator="\n")
headline = {
    " ".join(key): {split: round(results.mean(key, "CIDEr", split), 1) for split in clips}
    for key in results.variants()
}
write_json(folder / "metrics.json", {"CIDEr": headline}, indent=1)

table = results.table().query("split == 'val'")
table.pivot_table("value", ["method", "variant"], "metric", sort=False)[list(METRICS)].round(1)
