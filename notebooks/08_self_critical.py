# %% [markdown]
# # Tune a captioner on its own samples
#
# Self-critical training of one finished run, of any method.
#
# Reads that run and `studies.<study>.self_critical`. Writes
# `models/<method>/<variant>_scst-<seed>`. Takes seconds on the toy data and minutes on MSR-VTT.
# If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
method = "rsfd"
variant = "both"
seed = 1

# %%
import json

from vidlex.pipeline.job import CaptionJob
from vidlex.pipeline.run import Run
from vidlex.pipeline.study import TUNED
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.plots.figures import PALETTE, curves_figure
from vidlex.training.loop import fit
from vidlex.training.self_critical import SelfCritical

workspace = Workspace(study)
origin = run_name(method, variant, seed)
run, config = Run.load(workspace.input(origin)), workspace.settings.self_critical
job = CaptionJob(workspace, method, variant + TUNED, seed, list(run.recipes), config)
train, val, test = job.splits
model = run.model.to(job.device)
before = json.loads((workspace.input(origin) / "val.json").read_bytes())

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
objective = SelfCritical(model, config, train, val)
history = fit(model, objective, config, seed, job.checkpoint(model, origin), pretrained=True)

# %% [markdown]
# If reward rises while validation falls, the model is memorising the training references. If
# length or bad endings jump, it has found a way to game the metric.

# %%
logged = {"greedy reward": "training reward", "validation": "validation CIDEr"}
logged |= {"length": "words", "bad endings": "bad endings (%)"}
curves_figure([(f"{method} {variant}", PALETTE[3], history)], logged)

# %% [markdown]
# ## Decode and store
#
# Some validation captions, before and after:

# %%
said = job.decode(model, val)
job.store(model, history, val=said, test=job.decode(model, test))
[(old["caption"], new["caption"]) for old, new in zip(before[:5], said, strict=False)]
