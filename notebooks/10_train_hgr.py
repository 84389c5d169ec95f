# %% [markdown]
# # Train one retrieval model
#
# One variant of HGR at one seed: load, fit, rank, store.
#
# Reads the corpus, vocabulary, features and `graphs/`, `studies.<study>.methods.hgr` and
# `variants.hgr.<variant>`. Writes `models/hgr/<variant>-<seed>`. Takes seconds on the toy data and
# minutes on MSR-VTT. The first `frozen` run also embeds every caption, at about 55 a second on two
# cores. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
variant = "full"
seed = 1

# %%
import torch

from vidlex.models import hgr
from vidlex.models.hgr.objective import Ranking, asker, trained_scorer
from vidlex.models.hgr.preparation import Graphs
from vidlex.pipeline.job import Job
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import learning_figure
from vidlex.training.loop import fit
from vidlex.training.retrieval import outcome, read_frames
from vidlex.training.word_placement import start_from
from vidlex.video.frozen_text import FrozenText

workspace = Workspace(study)
experiment = workspace.params.experiment(study, "hgr", variant)
job = Job(workspace, "hgr", variant, seed, experiment.streams, experiment.training)
train, val, test = ((clips, read_frames(job.stores, clips, job.device)) for clips in job.clips)
graphs, vocabulary = Graphs.load(workspace.input("graphs")), workspace.vocabulary()
embed = FrozenText(job.stores[experiment.streams[0]].recipe, workspace.cache)

# %% [markdown]
# ## The model
#
# A Bi-LSTM reads the words. Each node starts from its span and is gated by its role, and then hears
# its neighbours: $g_i \leftarrow g_i + W \sum_j \beta_{ij}\, g_j$.
#
# The event is matched with a pooled frame. An action or entity $i$ has the cosine $s_{ij}$ with
# frame $j$, and scores
#
# $$t_i = \sum_j \varphi_{ij}\, s_{ij}, \qquad
# \varphi_{ij} = \operatorname{softmax}_j \frac{4\,[s_{ij}]_+}{\lVert [s_i]_+ \rVert}.$$
#
# A caption's score is the mean of its three levels' means. A `frozen` variant adds this to the
# image-text model's own score, which two linear maps that start at zero then adjust.

# %%
torch.manual_seed(seed)
model = hgr.Model(experiment.model, job.widths, vocabulary)
if model.levels and embed:
    start_from(model.text.embedding, embed(list(vocabulary.counts)))
job.describe(model.to(job.device))

# %% [markdown]
# ## Fit
#
# A true pair must beat the hardest wrong clip, and the hardest wrong caption, by a margin. A
# caption is never wrong for a clip that has it. The weights with the best validation rsum are kept.

# %%
ask = asker(model, graphs.by_text, embed)
objective = Ranking(model, job.config, train, val, ask)
checkpoint = job.checkpoint(model, "graphs")
history = fit(model, objective, job.config, seed, checkpoint, pretrained=model.config.frozen)

# %%
learning_figure(history, "rsum")

# %% [markdown]
# ## Rank and store
#
# The test clips are ranked once: by the fused score, by each level alone, and for binary selection.

# %%
levels = model.levels if len(model.levels) > 1 else ()
on_val = outcome(trained_scorer(model, val[1], ask), val[0])
on_test = outcome(trained_scorer(model, test[1], ask), test[0], graphs.choices, levels)
job.store(model, history, val=on_val, test=on_test)
