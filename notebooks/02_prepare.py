# %% [markdown]
# # Is the data sound?
#
# Reads the annotations into the corpus schema and audits them with their videos and features.
# Safe repairs are made, anything else that is faulty is left out, and all of it is named.
#
# Reads `raw`. Writes `audited.json`. Takes a few seconds for each thousand short videos.

# %% tags=["parameters"]
study = "toy"

# %%
import pandas as pd

from vidlex.data.audit import audit, keep_available
from vidlex.data.layouts import read_corpus
from vidlex.data.splits import require_splits
from vidlex.pipeline.workspace import Workspace
from vidlex.report.tables import findings_table
from vidlex.video.extraction import imported_features, lacking

workspace = Workspace(study)
raw, streams = workspace.input("raw"), workspace.settings.features

# %% [markdown]
# The annotations as they stand:

# %%
listed = read_corpus(raw, workspace.settings.data)
pd.DataFrame(listed.coverage()).T

# %% [markdown]
# The audit. Where two splits share an id, a file's content or features, the copy in the later
# split stays, so nothing that is tested has been trained on.

# %%
imported = imported_features(streams, raw)
corpus = audit(listed, raw, list(imported.values()))
corpus = keep_available(corpus, lacking(corpus, streams, imported))
findings = findings_table(corpus)
for row in findings.itertuples():
    print(f"{row.Fault}: {row.Count:,} {row.Action} ({row.Items})")
findings

# %% [markdown]
# What is left to learn from:

# %%
require_splits(corpus)
corpus.save(workspace.output("audited.json"))
for split, counts in corpus.coverage().items():
    print(f"{split}: {counts['videos']:,} of {counts['listed videos']:,} videos")
pd.DataFrame(corpus.coverage()).T
