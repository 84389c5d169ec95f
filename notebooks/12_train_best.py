# %% [markdown]
# # How far can frozen features go?
#
# One arm of this project's own captioner at one seed: load, fit, decode, store.
#
# Reads the corpus, vocabulary and features. Writes `models/<arm>-<seed>`. Takes minutes on MSR-VTT.
# If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "msrvtt"
arm = "best/beam"
seed = 1

# %%
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

job = Job(study, arm, seed)

# %% [markdown]
# ## Scene words
#
# The image-text model that made the frames also places each word among them. Those that match a
# clip best become inputs, and the word table starts from the same vectors. Without such a model, a
# linear map fitted on the training clips stands in.

# %%
model = job.build()

# %% tags=["figure"]
import numpy as np

from vidlex.models.captioner import read_splits

[(clips, features)] = read_splits(job.data, "train")
seen = model.scene_words(features(np.arange(2), model.readings)[0]).tolist()
[(model.vocabulary.decode(ids), clip.captions[0]) for ids, clip in zip(seen, clips, strict=False)]

# %% [markdown]
# ## Grades
#
# A clip's captions are ranked by their CIDEr against its others, and the model is told which group
# each is in. It learns from all of them, and is then asked for the most typical kind, grade 0.

# %%
objective = job.method.objective(model, job.training, job.data)

# %% tags=["figure"]
sorted(zip(objective.grades[0].tolist(), clips[0].captions, strict=True))[::3]

# %% [markdown]
# ## Consensus
#
# With `consensus`, the model draws many candidates $c$, and says the one that maximises
#
# $$0.35\, \operatorname{CIDEr}(c, S) + 0.65 \sum_j p_j \operatorname{CIDEr}(c, R_j),$$
#
# where $S$ are its own samples of every grade, $R_j$ the captions of training clip $j$, and $p$ a
# softmax over those clips' likeness to this one. An arm can take another's weights with
# `start_from`, so one training serves every way of decoding.

# %% tags=["figure"]
job.describe(model)

# %% [markdown]
# ## Fit
#
# The weights with the best validation CIDEr are kept.

# %%
history = fit(model, objective, job.training, seed, job.checkpoint)

# %% tags=["figure"]
from vidlex.plots.figures import learning_figure

learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# The weights are first rounded to float16, so that a packaged copy of half the size says the same.
# Only validation clips are shown here.

# %%
model.half().float()
outputs = job.outputs(model)
job.store(model, history, outputs)

# %% tags=["figure"]
shown = zip(outputs["val"][:5], job.data.clips["val"], strict=False)
[(said["caption"], clip.captions[0]) for said, clip in shown]
