# %% [markdown]
# # Train one HMN captioner
#
# One arm at one seed: load, fit, decode, store.
#
# Reads the corpus, vocabulary, features and `targets/`. Writes `models/<arm>-<seed>`. Takes seconds
# on the toy data and minutes on MSR-VTT. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
arm = "hmn/full"
seed = 1

# %%
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

job = Job(study, arm, seed)

# %% [markdown]
# ## The model
#
# Three modules build on each other. Learned queries pick **entities** from the detected objects.
# The **predicate** module reads motion and consults the entities. The **sentence** module reads the
# frames and consults both. Each guesses at a text embedding, and is pulled towards the true one:
#
# $$L = L_\text{words} + 64 \left(\lambda_e \sum_{(i, j)} d(\bar e_i, n_j)
# + \lambda_p\, d(\bar p, p^*) + \lambda_s\, d(\bar s, s^*)\right), \qquad d = 1 - \cos,$$
#
# where $(i, j)$ runs over the best one-to-one pairing of queries with the caption's nouns. The
# generator, an LSTM or a Transformer, reads all three modules and their guesses.

# %%
model = job.build()

# %% tags=["figure"]
job.describe(model)

# %% [markdown]
# ## Fit
#
# The weights with the best validation CIDEr are kept.

# %%
objective = job.method.objective(model, job.training, job.data)
history = fit(model, objective, job.training, seed, job.checkpoint)

# %% tags=["figure"]
from vidlex.plots.figures import learning_figure

learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# Decoding takes features alone. Only validation clips are shown here.

# %%
outputs = job.outputs(model)
job.store(model, history, outputs)

# %% tags=["figure"]
shown = zip(outputs["val"][:5], job.data.clips["val"], strict=False)
[(said["caption"], clip.captions[0]) for said, clip in shown]
