# %% [markdown]
# # Train one paragraph captioner
#
# One variant of VLTinT at one seed: load, fit, write, store.
#
# Reads the corpus, vocabulary, features and `targets/`, `studies.<study>.methods.vltint` and
# `variants.vltint.<variant>`. Writes `models/vltint/<variant>-<seed>`. Takes under a minute on the
# toy data and minutes on UCA. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
variant = "full"
seed = 1

# %%
import torch

from vidlex.data.outputs import activitynet_results
from vidlex.models import vltint
from vidlex.models.vltint.objective import Storytelling, read_stories
from vidlex.models.vltint.writing import write
from vidlex.pipeline.job import Job
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import learning_figure
from vidlex.training.loop import fit
from vidlex.training.targets import Targets
from vidlex.training.word_placement import scene_candidates, start_from, word_prototypes
from vidlex.video.frozen_text import FrozenText

workspace = Workspace(study)
experiment = workspace.params.experiment(study, "vltint", variant)
job = Job(workspace, "vltint", variant, seed, experiment.streams, experiment.training)
config, vocabulary = experiment.model, workspace.vocabulary()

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

# %%
torch.manual_seed(seed)
model = vltint.Model(config, job.widths, vocabulary)
job.describe(model.to(job.device))

# %% [markdown]
# Words are placed among the frames by the image-text model that made those. Without one, as in the
# toy study, a linear map fitted on the training clips stands in.

# %%
if config.scene:
    store, candidates = job.stores[config.scene], scene_candidates(vocabulary)
    if embed := FrozenText(store.recipe, workspace.cache):
        model.encoder.place_words(embed(candidates))
        start_from(model.encoder.embedding, embed(list(vocabulary.counts)))
    else:
        model.encoder.place_words(*word_prototypes(candidates, job.clips[0], store))
train, val, test = (read_stories(model, job.stores, clips) for clips in job.clips)

# %% [markdown]
# ## Fit
#
# $$L = L_\text{words} + 0.1\, L_\text{repetition} + L_\text{contrastive}$$
#
# The second term is $-\log(1 - p)$ for each word that the sentence has already used. The third has
# each event pick out its own sentence's frozen embedding among those of the batch. The weights with
# the best validation CIDEr are kept.

# %%
sentences = None
if config.contrastive_weight:
    targets = Targets.load(workspace.input("targets"), config.text_width)
    sentences = targets.sentences(job.device)
objective = Storytelling(model, job.config, train, val, sentences)
history = fit(model, objective, job.config, seed, job.checkpoint(model, "targets"))

# %%
learning_figure(history)

# %% [markdown]
# ## Write and store
#
# Writing takes features and event times alone. One validation video is shown here.

# %%
outputs = {}
for split, stories in {"val": val, "test": test}.items():
    paragraphs = write(model, [story.events for story in stories], job.config.beam)
    outputs[split] = activitynet_results([story.clips for story in stories], paragraphs)
job.store(model, history, **outputs)
next(iter(outputs["val"]["results"].values()))
