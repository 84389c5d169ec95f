# %% [markdown]
# # Which of my videos shows this?
#
# For exploring; the pipeline does not run it. Point `folder` at your videos. With `model = None`
# the frozen SigLIP 2 does the matching, and needs no training; an HGR run's folder also works.
# The first search indexes the folder, at about two videos a second on two cores. Later ones take a
# fraction of a second.

# %% tags=["parameters"]
query = "a red ball pushes a blue box"
folder = "runs/toy/raw/videos"
model = "runs/toy/models/hgr/full-1"
most = 6

# %%
from pathlib import Path

import vidlex
from vidlex.pipeline.project import project_root
from vidlex.report.blocks import Block
from vidlex.report.clips import card, frame_strip
from vidlex.report.html import blocks, joined

root = project_root()

# %% [markdown]
# A file that cannot be read is named, and the others are still ranked.

# %%
try:
    results = vidlex.search(query, root / folder, model and root / model)
except vidlex.SomeVideosFailed as error:
    results = error.results
    print(error)

# %%
cards = []
for place, result in enumerate(results[:most], 1):
    path = Path(result["video"])
    cards.append(
        card(f"{place}. {path.name}, score {result['score']:.3f}", frame_strip(path), {}, {})
    )
Block(joined(blocks.style(), *cards))
