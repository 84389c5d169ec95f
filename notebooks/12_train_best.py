# %% [markdown]
# # How far can frozen features go?
#
# One variant of this project's own captioner at one seed: load, fit, decode, store.
#
# Reads the corpus, vocabulary and features, `studies.<study>.methods.best` and
# `variants.best.<variant>`. Writes `models/best/<variant>-<seed>`. Takes minutes on MSR-VTT. If it
# is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
variant = "consensus"
seed = 1

# %%
import numpy as np
import torch

from vidlex.models import best
from vidlex.models.best.objective import GradedLikelihood
from vidlex.pipeline.job import CaptionJob
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import learning_figure
from vidlex.text.tokens import tokenize
from vidlex.training.loop import fit
from vidlex.training.word_placement import scene_candidates, start_from, word_prototypes
from vidlex.video.frozen_text import FrozenText

workspace = Workspace(study)
experiment = workspace.params.experiment(study, "best", variant)
job = CaptionJob(workspace, "best", variant, seed, experiment.streams, experiment.training)
train, val, test = job.splits
vocabulary, store = workspace.vocabulary(), job.stores[experiment.streams[0]]

# %% [markdown]
# ## Scene words
#
# The image-text model that made the frames also places each word among them. Those that match a
# clip best become inputs, and the word table starts from the same vectors. Without such a model, a
# linear map fitted on the training clips stands in.

# %%
torch.manual_seed(seed)
model = best.Model(experiment.model, job.widths, vocabulary).to(job.device)
words = scene_candidates(vocabulary)
if embed := FrozenText(store.recipe, workspace.cache):
    vectors = embed(words)
    start_from(model.head, embed(list(vocabulary.counts)))
else:
    vectors, _ = word_prototypes(words, train[0], store)
frames = train[1](np.arange(len(train[0])), model.readings)
model.calibrate(frames, vectors)

seen = model.scene_words(frames[0][:3]).tolist()
[(vocabulary.decode(ids), clip.captions[0]) for ids, clip in zip(seen, train[0], strict=False)]

# %% [markdown]
# ## Grades
#
# A clip's captions are ranked by their CIDEr against its others, and the model is told which group
# each is in. It learns from all of them, and is then asked for the most typical kind, grade 0.

# %%
objective = GradedLikelihood(model, job.config, train, val)
sorted(zip(objective.grades[0].tolist(), train[0][0].captions, strict=True))[::3]

# %% [markdown]
# ## Consensus
#
# With `consensus`, the model draws many candidates $c$, and says the one that maximises
#
# $$0.35\, \operatorname{CIDEr}(c, S) + 0.65 \sum_j p_j \operatorname{CIDEr}(c, R_j),$$
#
# where $S$ are its own samples of every grade, $R_j$ the captions of training clip $j$, and $p$ a
# softmax over those clips' likeness to this one.

# %%
if model.precedents:
    captions = [[tokenize(text) for text in clip.captions] for clip in train[0]]
    model.precedents.fill(model.signature(frames), captions)
del frames
job.describe(model)

# %% [markdown]
# ## Fit
#
# The weights with the best validation CIDEr are kept.

# %%
history = fit(model, objective, job.config, seed, job.checkpoint(model))

# %%
learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# The weights are first rounded to float16, so that a packaged copy of half the size says the same.
# Only validation clips are shown here.

# %%
model.half().float()
said = job.decode(model, val)
job.store(model, history, val=said, test=job.decode(model, test))
[(said[n]["caption"], clip.captions[0]) for n, clip in enumerate(val[0][:5])]
