# %% [markdown]
# # Train one arm of any method
#
# One arm at one seed: load, fit, decode, store. The `train` stage executes this notebook for a
# method that has none of its own, called `NN_train_<method>.py`.
#
# Reads the corpus, vocabulary and features. Writes `models/<arm>-<seed>`. If it is killed, it
# continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
arm = "rsfd/baseline"
seed = 1

# %%
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

job = Job(study, arm, seed)
model = job.build()

# %% tags=["figure"]
job.describe(model)

# %% [markdown]
# ## Fit
#
# The weights with the best validation score are kept.

# %%
objective = job.method.objective(model, job.training, job.data)
history = fit(model, objective, job.training, seed, job.checkpoint)

# %% tags=["figure"]
from vidlex.plots.figures import learning_figure

learning_figure(history, "score")

# %% [markdown]
# ## Decode and store
#
# The test clips are seen once, with the kept weights.

# %%
job.store(model, history, job.outputs(model))
