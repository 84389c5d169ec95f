# %% [markdown]
# # What does a model get to see?
#
# Decodes each video once and passes its frames to every frozen extractor. From a clip of length
# $T$, frame $k$ of $K$ is the one on screen at time $(k + \tfrac12)\,T / K$.
#
# Reads `audited.json` and `studies.<study>.features`. Writes `features/<stream>` and
# `corpus.json`. Seconds for the toy study; up to a second a clip for pretrained models on a CPU.
# Finished videos are cached by content, so an interrupted or extended run computes only the rest.

# %% tags=["parameters"]
study = "toy"

# %%
import pandas as pd

from vidlex.core.corpus import Corpus
from vidlex.data.splits import require_splits
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import similarity_figure
from vidlex.video.extraction import Extraction
from vidlex.video.store import FeatureStore

workspace = Workspace(study)
audited = Corpus.load(workspace.input("audited.json"))
streams = workspace.settings.features
extraction = Extraction(streams, workspace.input("raw"), workspace.cache / "features")

# %%
to_do = sum(bool(extraction.missing(video)) for video in audited.videos)
print(f"Computing features for {to_do:,} of {len(audited.videos):,} videos")
corpus = extraction.compute(audited)

# %% [markdown]
# A video that fails part-way through decoding is left out by name. It is never replaced by zeros.

# %%
for finding in corpus.findings[len(audited.findings) :]:
    print(f"Left out {finding.item}: {finding.detail}")
require_splits(corpus)
folder = workspace.output("features")
extraction.write(corpus, folder)
corpus.save(workspace.output("corpus.json"))

stores = {name: FeatureStore(folder / name) for name in streams}
pd.DataFrame(
    {
        name: {**store.recipe, "width": store.width, "rows": len(store.columns["features"])}
        for name, store in stores.items()
    }
).T

# %% [markdown]
# A look at the result: rows of one video should resemble each other more than other videos' rows,
# which shows as blocks along the diagonal.

# %%
similarity_figure(stores, [video.id for video in corpus.split("train")[:8]])
