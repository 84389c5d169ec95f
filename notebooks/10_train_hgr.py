# %% [markdown]
# # Train one retrieval model
#
# One arm of HGR at one seed: load, fit, rank, store.
#
# Reads the corpus, vocabulary, features and `graphs/`. Writes `models/<arm>-<seed>`. Takes seconds
# on the toy data and minutes on MSR-VTT. The first `frozen` run also embeds every caption, at about
# 55 a second on two cores. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
arm = "hgr/full"
seed = 1

# %%
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

job = Job(study, arm, seed)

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
model = job.build()

# %% tags=["figure"]
job.describe(model)

# %% [markdown]
# ## Fit
#
# A true pair must beat the hardest wrong clip, and the hardest wrong caption, by a margin. A
# caption is never wrong for a clip that has it. The weights with the best validation rsum are kept.

# %%
objective = job.method.objective(model, job.training, job.data)
history = fit(model, objective, job.training, seed, job.checkpoint, pretrained=job.config.frozen)

# %% tags=["figure"]
from vidlex.plots.figures import learning_figure

learning_figure(history, "rsum")

# %% [markdown]
# ## Rank and store
#
# The test clips are ranked once: by the fused score, by each level alone, and for binary selection.

# %%
job.store(model, history, job.outputs(model))
