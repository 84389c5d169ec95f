# %% [markdown]
# # Where does the data come from?
#
# The toy study renders its own videos into `runs/<study>/raw`. For any other study, the `plan`
# stage has already linked that path to the data's folder, and listed each file with a digest of its
# content. Real data is never changed.
#
# Reads the study's `data`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from vidlex.data.source import Source
from vidlex.data.toy.generate import generate
from vidlex.pipeline.stage import Stage

stage = Stage(study, "source")
source = stage.setting("data", Source)

# %% [markdown]
# In the toy world, kinds, colours, actions, scenes and synonyms are each drawn with probability
# $p(\text{rank}) \propto \text{rank}^{-s}$. Its rare words therefore name rare things that are
# really on screen.

# %%
if source.generate:
    generate(stage.output("raw"), source.generate, source.seed)

# %% [markdown]
# What is there:

# %% tags=["figure"]
import pandas as pd

suffixes = pd.Series([path.suffix.lower() for path in stage.input("raw").rglob("*.*")])
suffixes.value_counts().head(10).to_frame("files")
