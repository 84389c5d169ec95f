# %% [markdown]
# # Is the data sound?
#
# Reads the annotations into the corpus schema and audits them with their videos and features.
# Safe repairs are made, anything else that is faulty is left out, and all of it is named.
#
# Reads `raw`. Writes `audited.json` and `studies/<study>/splits.json`. Takes a few seconds for each
# thousand short videos.

# %% tags=["parameters"]
study = "toy"

# %%
from vidlex.data.audit import audit, keep_available
from vidlex.data.layouts import read_annotations
from vidlex.data.source import Source
from vidlex.data.splits import split_and_audit
from vidlex.pipeline.stage import Stage
from vidlex.video.extraction import imported_features, lacking
from vidlex.video.stream import Stream

stage = Stage(study, "audit")
raw, source = stage.input("raw"), stage.setting("data", Source)
streams = stage.setting("features", dict[str, Stream])

# %% [markdown]
# The annotations as they stand:

# %%
listed = read_annotations(raw, source)

# %% tags=["figure"]
import pandas as pd

pd.DataFrame(listed.coverage()).T

# %% [markdown]
# The audit. Where two splits share an id, features or what the frames show, the copy in the later
# split stays, so nothing that is tested has been trained on. Splits that the data lacks are drawn,
# and kept in `splits.json`, so that new videos move no other.

# %%
imported = imported_features(streams, raw)


def usable(corpus):
    corpus = audit(corpus, raw, list(imported.values()))
    return keep_available(corpus, lacking(corpus, streams, imported))


corpus = split_and_audit(listed, source.seed, usable, stage.place("splits.json", under="studies"))

# %% tags=["figure"]
from vidlex.report.tables import findings_table

findings = findings_table(corpus)
for row in findings.itertuples():
    print(f"{row.Fault}: {row.Count:,} {row.Action} ({row.Items})")
findings

# %% [markdown]
# What is left to learn from:

# %%
corpus.save(stage.output("audited.json"))

# %% tags=["figure"]
for split, counts in corpus.coverage().items():
    print(f"{split}: {counts['videos']:,} of {counts['listed videos']:,} videos")
pd.DataFrame(corpus.coverage()).T
