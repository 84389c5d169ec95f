# %% [markdown]
# # Train one RSFD captioner
#
# One variant at one seed: load, fit, decode, store. Comparing runs is left to the reports.
#
# Reads the corpus, vocabulary and features, `studies.<study>.methods.rsfd` and
# `variants.rsfd.<variant>`. Writes `models/rsfd/<variant>-<seed>`. Takes seconds on the toy data
# and minutes on MSR-VTT. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
variant = "both"
seed = 1

# %%
import torch

from vidlex.models import rsfd
from vidlex.pipeline.job import CaptionJob
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import learning_figure
from vidlex.training.captioning import Likelihood
from vidlex.training.loop import fit

workspace = Workspace(study)
experiment = workspace.params.experiment(study, "rsfd", variant)
job = CaptionJob(workspace, "rsfd", variant, seed, experiment.streams, experiment.training)
train, val, test = job.splits
experiment

# %% [markdown]
# ## The model
#
# A highway layer embeds each stream's rows, and a Transformer decoder attends to them.
#
# **Frequency diffusion** gives each rare word $i$ the host $\arg\max_j \langle E_i, E_j \rangle$
# among the common words. A host $j$ with guests $G_j$ is then read as
#
# $$\tilde E_j = \frac{E_j + \sum_{i \in G_j} E_i}{1 + |G_j|},$$
#
# so a rare word learns whenever its host is an input.
#
# The **Divergent Semantic Supervisor** at window $2r + 1$ has each state $h_t$ also predict the
# targets up to $r$ places before and after its own:
#
# $$L = L_0 + \frac{\lambda}{2r} \sum_{0 < |k| \le r} L_k, \qquad
# L_k = -\sum_t \log \operatorname{softmax}(W A_k h_t)_{y_{t+k}}, \qquad A_0 = I.$$

# %%
torch.manual_seed(seed)
model = rsfd.Model(experiment.model, job.widths, workspace.vocabulary()).to(job.device)
job.describe(model)

# %% [markdown]
# ## Fit
#
# After each epoch the model captions the validation clips. The weights with the best CIDEr there
# are kept.

# %%
objective = Likelihood(model, job.config, train, val)
history = fit(model, objective, job.config, seed, job.checkpoint(model))

# %%
learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# The test clips are captioned once, with the kept weights. Only validation clips are shown here.

# %%
said = job.decode(model, val)
job.store(model, history, val=said, test=job.decode(model, test))
[(said[n]["caption"], clip.captions[0]) for n, clip in enumerate(val[0][:5])]
