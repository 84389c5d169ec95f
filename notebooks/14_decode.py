# %% [markdown]
# # Decode a trained model in another way
#
# For an arm with `start_from` and no `self_critical`. It takes that arm's weights, at the same
# seed, and changes only how the captions are searched for. Nothing is trained.
#
# Reads that run. Writes `models/<arm>-<seed>`. Takes as long as one validation and one test.

# %% tags=["parameters"]
study = "msrvtt"
arm = "best/consensus"
seed = 1

# %%
from vidlex.pipeline.job import Job

job = Job(study, arm, seed)
origin = job.origin()
model = job.build_from(origin)

# %%
outputs = job.outputs(model)
job.store(model, origin.history, outputs)

# %% [markdown]
# The start of the validation output, before and after:

# %% tags=["figure"]
[str(found["val"])[:400] for found in (origin.outputs, outputs)]
