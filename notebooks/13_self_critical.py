# %% [markdown]
# # Tune a captioner on its own samples
#
# Self-critical training of one finished run, of any method.
#
# Reads that run, and the arm's `self_critical` settings. Writes `models/<arm>-<seed>`. Takes
# seconds on the toy data and minutes on MSR-VTT. If it is killed, it goes on from its checkpoint.

# %% tags=["parameters"]
study = "toy"
arm = "rsfd/both_scst"
seed = 1

# %%
from vidlex.models.captioner import read_splits
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit
from vidlex.training.self_critical import SelfCritical

job = Job(study, arm, seed)
origin = job.origin()
model = job.build_from(origin)
train, val = read_splits(job.data, "train", "val")

# %% [markdown]
# ## Fit
#
# The model draws $n$ captions $w_i$ for a clip. Each earns a reward $r_i$: its CIDEr-D against the
# clip's references, with document frequencies from the training set and the end of the sentence
# counted as a word. Captions that beat a baseline $b_i$ are made likelier:
#
# $$L = -\frac{1}{\text{tokens}} \sum_i (r_i - b_i) \sum_t \log P(w_{i,t}).$$
#
# The baseline is the mean of the other samples' rewards, or the greedy caption's. The loss itself
# says little; watch the rewards. The starting weights are epoch 0, and are kept if no later ones
# validate better.

# %%
objective = SelfCritical(model, job.training, train, val)
history = fit(model, objective, job.training, seed, job.checkpoint, pretrained=True)

# %% [markdown]
# If reward rises while validation falls, the model is memorising the training references. If
# length or bad endings jump, it has found a way to game the metric.

# %% tags=["figure"]
from vidlex.plots.figures import PALETTE, curves_figure

logged = {"greedy reward": "training reward", "validation": "validation CIDEr"}
logged |= {"length": "words", "bad endings": "bad endings (%)"}
curves_figure([(arm, PALETTE[3], history)], logged)

# %% [markdown]
# ## Decode and store
#
# Some validation captions, before and after:

# %%
outputs = job.outputs(model)
job.store(model, history, outputs)

# %% tags=["figure"]
shown = zip(origin.outputs["val"][:5], outputs["val"], strict=False)
[(old["caption"], new["caption"]) for old, new in shown]
