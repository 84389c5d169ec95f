# %% [markdown]
# # Where does the data come from?
#
# The toy study renders its own videos. Any other study links to its folder under `VIDLEX_DATA`,
# downloading it first if it is absent and has an address. Either way the files appear at
# `runs/<study>/raw`, where DVC watches them. Real data is never changed.
#
# Reads `studies.<study>.data`. Writes `raw` and `source.json`. Takes seconds, unless it downloads.

# %% tags=["parameters"]
study = "toy"

# %%
from collections import Counter
from dataclasses import asdict

import pandas as pd

from vidlex.core.errors import VidlexError
from vidlex.core.files import write_json
from vidlex.data.download import download
from vidlex.data.toy.generate import generate
from vidlex.pipeline.workspace import Workspace

workspace = Workspace(study)
source = workspace.settings.data

# %% [markdown]
# In the toy world, kinds, colours, actions, scenes and synonyms are each drawn with probability
# $p(\text{rank}) \propto \text{rank}^{-s}$. Its rare words therefore name rare things that are
# really on screen.

# %%
if source.generate:
    raw = workspace.output("raw")
    generate(raw, source.generate, source.seed)
else:
    folder = workspace.data_folder()
    if source.download and not folder.exists():
        download(source.download, folder)
    if not folder.is_dir():
        raise VidlexError(f"The {study} data is not at {folder}. See docs/data.md.")
    raw = workspace.output("raw")
    raw.symlink_to(folder, target_is_directory=True)
write_json(workspace.output("source.json"), asdict(source))

# %% [markdown]
# What is there:

# %%
kinds = Counter(path.suffix.lower() for path in raw.rglob("*.*"))
pd.Series(kinds, name="files", dtype=int).sort_values(ascending=False).head(10).to_frame()
