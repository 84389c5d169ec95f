# %% [markdown]
# # What does a model get to see?
#
# Decodes each video once and passes its frames to every frozen extractor. From a clip of length
# $T$, frame $k$ of $K$ is the one on screen at time $(k + \tfrac12)\,T / K$.
#
# Reads `audited.json` and the study's `features`. Writes `features/<stream>` and
# `corpus.json`. Seconds for the toy study; up to a second a clip for pretrained models on a CPU.
# Finished videos are cached by content, so an interrupted or extended run computes only the rest.

# %% tags=["parameters"]
study = "toy"

# %%
from vidlex.core.corpus import Corpus
from vidlex.data.minimum import require_splits
from vidlex.pipeline.stage import Stage
from vidlex.video.extraction import Extraction
from vidlex.video.stream import Stream

stage = Stage(study, "features")
audited = Corpus.load(stage.input("audited.json"))
streams = stage.setting("features", dict[str, Stream])
extraction = Extraction(streams, stage.input("raw"), stage.cache / "features")

# %% tags=["figure"]
to_do = sum(bool(extraction.missing(video)) for video in audited.videos)
print(f"Computing features for {to_do:,} of {len(audited.videos):,} videos")

# %%
corpus = extraction.compute(audited)

# %% [markdown]
# A video that fails part-way through decoding is left out by name. It is never replaced by zeros.

# %% tags=["figure"]
for finding in corpus.findings[len(audited.findings) :]:
    print(f"Left out {finding.item}: {finding.detail}")

# %%
require_splits(corpus)
folder = stage.output("features")
extraction.write(corpus, folder)
corpus.save(stage.output("corpus.json"))

# %% tags=["figure"]
import pandas as pd

from vidlex.video.store import FeatureStore

stores = {name: FeatureStore(folder / name) for name in streams}
sizes = {name: store.columns["features"].shape for name, store in stores.items()}
pd.DataFrame(sizes, index=["rows", "width"]).T

# %% [markdown]
# A look at the result: rows of one video should resemble each other more than other videos' rows,
# which shows as blocks along the diagonal.

# %% tags=["figure"]
from vidlex.plots.figures import similarity_figure

similarity_figure(stores, [video.id for video in corpus.split("train")[:8]])
