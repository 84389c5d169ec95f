# %% [markdown]
# # What does a trained model say about my videos?
#
# For exploring; the pipeline does not run it, and it writes nothing. Point `model` at a run's
# folder and `videos` at a file or folder. A toy run knows only the toy world; for real video, set
# `model` to None, which takes the included captioner. Takes about a second a video on a CPU, once
# the extractors are loaded.

# %% tags=["parameters"]
model = "runs/toy/models/rsfd/both-1"
videos = "runs/toy/raw/videos"
most = 6

# %%
from pathlib import Path

import vidlex
from vidlex.commands.caption import INCLUDED
from vidlex.pipeline.project import project_root
from vidlex.report.blocks import Block
from vidlex.report.clips import card, frame_strip
from vidlex.report.html import blocks, joined
from vidlex.video.files import video_files

folder, given = project_root() / model if model else INCLUDED, project_root() / videos
paths = video_files(given)[:most] if given.is_dir() else [given]

# %% [markdown]
# A run's folder has its weights, its vocabulary, and the recipe for each stream of features:

# %%
run = vidlex.load(folder)
run.recipes

# %% [markdown]
# A file that cannot be read is named, and the others are still captioned.

# %%
try:
    results = vidlex.caption(*paths, model=folder)
except vidlex.SomeVideosFailed as error:
    results = error.results
    print(error)

# %%
classes, cards = run.model.vocabulary.classes.get("ratio", {}), []
for result in results:
    path = Path(result["video"])
    cards.append(card(path.name, frame_strip(path), {"Caption": [result["caption"]]}, classes))
Block(joined(blocks.style(), blocks.legend(), *cards))
