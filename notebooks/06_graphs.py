# %% [markdown]
# # Who does what to whom?
#
# Turns every caption into HGR's role graph, and makes the altered captions of the binary selection
# test. A graph depends on its own sentence alone.
#
# Reads `corpus.json` and `preparations.graphs`. Writes `graphs/`. It runs before the first run that
# needs it. spaCy parses about 1,000 captions a second.

# %% tags=["parameters"]
study = "toy"

# %%
from vidlex.core.corpus import SPLITS
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.preparation import (
    Graphs,
    GraphSettings,
    given_roles,
    make_choices,
    parsed_roles,
)
from vidlex.pipeline.stage import Stage
from vidlex.text.tokens import plain

stage = Stage(study, "prepare/graphs")
settings, corpus = stage.setting("preparation", GraphSettings), stage.corpus()
train, val, test = (corpus.clips(split) for split in SPLITS)
written = (text for clip in train + val + test for text in (*clip.captions, clip.video.query or ""))
texts = [text for text in dict.fromkeys(map(plain, written)) if text]

# %% [markdown]
# Roles come from the study's file, if it names one. The other captions get theirs by rule from
# spaCy's dependency parse: a subject is ARG0 and an object ARG1, the other way round in a passive;
# a conjoined verb borrows its partner's subject; and a preposition decides its phrase's role.

# %%
given = given_roles(stage.input("raw") / settings.roles, texts) if settings.roles else {}
roles = given | parsed_roles([text for text in texts if text not in given])

# %% tags=["figure"]
verbless = sum(not sentence.usable() for sentence in roles.values())
print(f"{len(texts):,} captions: {len(given):,} with given roles, {verbless:,} without a verb")

# %% [markdown]
# Each test clip gets up to five wrong captions, made by editing the spans of a true one. They are
# parsed afresh, as the true one was. Where that had given roles, they keep those.

# %%
choices, altered = make_choices(train, test, roles, settings.seed)
afresh = {choice.altered for choice in choices if choice.true not in given}
roles = altered | parsed_roles(sorted(afresh - roles.keys())) | roles

# %% tags=["figure"]
import pandas as pd

pd.DataFrame(choices[:5])

# %% [markdown]
# The event node stands for the whole sentence. Each verb is an action, and each of its arguments an
# entity. A caption without a verb gets its noun phrases as entities.

# %%
graphs = Graphs({text: Graph.build(sentence) for text, sentence in roles.items()}, choices)
graphs.save(stage.output("graphs"))

# %% tags=["figure"]
from vidlex.models.hgr.figures import graph_figure

graph_figure([graphs.by_text[texts[0]]])
