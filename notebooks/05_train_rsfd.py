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
from dataclasses import asdict

import torch

from vidlex.device import best_device, fast_dtype
from vidlex.files import write_json
from vidlex.models import rsfd
from vidlex.report.figures import learning_figure
from vidlex.study.resuming import checkpoint_path
from vidlex.study.run import Run
from vidlex.study.workspace import Workspace
from vidlex.training.captioning import Likelihood, generate
from vidlex.training.features import ClipFeatures
from vidlex.training.loop import fit

workspace = Workspace(study)
experiment = workspace.params.experiment(study, "rsfd", variant)
asdict(experiment)

# %% [markdown]
# ## Load

# %%
device = best_device()
corpus, stores = workspace.corpus(), workspace.stores(experiment.streams)
clips = {split: corpus.clips(split) for split in ("train", "val", "test")}
features = {split: ClipFeatures.load(stores, clips[split], device) for split in clips}
{split: len(clips[split]) for split in clips}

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
widths = [store.width for store in stores.values()]
model = rsfd.Model(experiment.model, widths, workspace.vocabulary()).to(device)
trained = {
    **asdict(experiment.training),
    "seed": seed,
    "device": torch.cuda.get_device_name() if device.type == "cuda" else "CPU",
    "precision": str(fast_dtype(device) if experiment.training.mixed_precision else torch.float32),
    "parameters": sum(weights.numel() for weights in model.parameters()),
}
print("{parameters:,} parameters, on {device} in {precision}".format(**trained))

# %% [markdown]
# ## Fit
#
# After each epoch the model captions the validation clips. The weights with the best CIDEr there
# are kept.

# %%
train, val = ((clips[split], features[split]) for split in ("train", "val"))
objective = Likelihood(model, experiment.training, train, val)
checkpoint = checkpoint_path(workspace, experiment, seed)
history = fit(model, objective, experiment.training, seed, checkpoint)

# %%
learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# The test clips are captioned once, with the kept weights. Only validation clips are shown here.

# %%
beam = experiment.training.beam
captions = {split: generate(model, features[split], beam) for split in ("val", "test")}

folder = workspace.output(f"models/rsfd/{variant}-{seed}")
recipes = {name: store.recipe for name, store in stores.items()}
Run("rsfd", model, recipes, beam, trained).save(folder)
write_json(folder / "history.json", history, indent=1)
for split, texts in captions.items():
    pairs = zip(clips[split], texts, strict=True)
    write_json(folder / f"{split}.json", [{"image_id": c.id, "caption": t} for c, t in pairs], 0)
checkpoint.unlink(missing_ok=True)

list(zip(captions["val"][:5], (clip.captions[0] for clip in clips["val"]), strict=False))
