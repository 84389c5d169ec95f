# %% [markdown]
# # Train one HMN captioner
#
# One variant at one seed: load, fit, decode, store.
#
# Reads the corpus, vocabulary, features and `targets/`, `studies.<study>.methods.hmn` and
# `variants.hmn.<variant>`. Writes `models/hmn/<variant>-<seed>`. Takes seconds on the toy data
# and minutes on MSR-VTT. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
variant = "full"
seed = 1

# %%
import torch

from vidlex.models import hmn
from vidlex.pipeline.job import CaptionJob
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import learning_figure
from vidlex.training.captioning import Likelihood
from vidlex.training.loop import fit
from vidlex.training.targets import Targets

workspace = Workspace(study)
experiment = workspace.params.experiment(study, "hmn", variant)
job = CaptionJob(workspace, "hmn", variant, seed, experiment.streams, experiment.training)
train, val, test = job.splits
targets = Targets.load(workspace.input("targets"), experiment.model.text_width)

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
torch.manual_seed(seed)
model = hmn.Model(experiment.model, job.widths, workspace.vocabulary()).to(job.device)
job.describe(model)

# %% [markdown]
# ## Fit
#
# The weights with the best validation CIDEr are kept.

# %%
objective = Likelihood(model, job.config, train, val, targets.supervisor(job.device))
history = fit(model, objective, job.config, seed, job.checkpoint(model, "targets"))

# %%
learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# Decoding takes features alone. Only validation clips are shown here.

# %%
said = job.decode(model, val)
job.store(model, history, val=said, test=job.decode(model, test))
[(said[n]["caption"], clip.captions[0]) for n, clip in enumerate(val[0][:5])]
