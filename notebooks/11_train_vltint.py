# %% [markdown]
# # Train one paragraph captioner
#
# One arm of VLTinT at one seed: load, fit, write, store.
#
# Reads the corpus, vocabulary, features and `targets/`. Writes `models/<arm>-<seed>`. Takes under a
# minute on the toy data and minutes on UCA. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
arm = "vltint/full"
seed = 1

# %%
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

job = Job(study, arm, seed)

# %% [markdown]
# ## The model
#
# A snippet has up to three modalities: its **environment** $r$, the **agents** detected in it, and
# its **scene elements**, the training words that match its frame best. Of each set $x_1 \dots x_n$,
# hybrid attention keeps those with
#
# $$\operatorname{softmax}_i \lVert x_i + r \rVert \ge 1 / n$$
#
# and fuses them with a small Transformer block. In the decoder, an inner Transformer reads one
# event. An outer one then lets each position consult the same position of earlier events, through
# the same attention.
#
# Words are placed among the frames by the image-text model that made those. Without one, as in the
# toy study, a linear map fitted on the training clips stands in.

# %%
model = job.build()

# %% tags=["figure"]
job.describe(model)

# %% [markdown]
# ## Fit
#
# $$L = L_\text{words} + 0.1\, L_\text{repetition} + L_\text{contrastive}$$
#
# The second term is $-\log(1 - p)$ for each word that the sentence has already used. The third has
# each event pick out its own sentence's frozen embedding among those of the batch. The weights with
# the best validation CIDEr are kept.

# %%
objective = job.method.objective(model, job.training, job.data)
history = fit(model, objective, job.training, seed, job.checkpoint)

# %% tags=["figure"]
from vidlex.plots.figures import learning_figure

learning_figure(history)

# %% [markdown]
# ## Write and store
#
# Writing takes features and event times alone. One validation video is shown here.

# %%
outputs = job.outputs(model)
job.store(model, history, outputs)

# %% tags=["figure"]
next(iter(outputs["val"]["results"].values()))
