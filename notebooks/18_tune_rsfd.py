# %% [markdown]
# # Do other RSFD settings validate better?
#
# The loss weight and the two thresholds are recalled from the paper, and unverified. This changes
# one at a time, on the variant that has only the part concerned. No test clip is captioned.
#
# Reads the finished `fad` and `dss` runs. Writes `tuning.csv`. Takes four training runs, and
# continues if it is killed. No DVC stage runs it, since its result is a choice for params.yaml:
# `vidlex stage notebooks/18_tune_rsfd.py --study msrvtt`.

# %% tags=["parameters"]
study = "toy"
seed = 1

# %%
from dataclasses import replace

import pandas as pd
import torch

from vidlex.metrics.bootstrap import bootstrap
from vidlex.metrics.measure import mean_measure
from vidlex.models import rsfd
from vidlex.pipeline.job import CaptionJob
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.text.frequency import build_vocabulary
from vidlex.text.tokens import tokenize
from vidlex.training.captioning import Likelihood
from vidlex.training.loop import fit

workspace = Workspace(study)
settings, captions = workspace.settings, workspace.corpus().captions_by_video("train")
videos = [[tokenize(caption) for caption in video] for video in captions]

# %% [markdown]
# Each trial multiplies one of the study's settings by a factor. The trial and the study's own run
# are compared on the same validation clips.

# %%
trials = [("dss_weight", 1 / 3), ("dss_weight", 3), ("gamma", 2), ("delta", 1 / 3)]
rows, checkpoints = [], []
for key, factor in trials:
    variant = "dss" if key == "dss_weight" else "fad"
    own = Run.load(workspace.input(run_name("rsfd", variant, seed))).model
    experiment = workspace.params.experiment(study, "rsfd", variant)
    configs = {"dss": experiment.model, "fad": settings.frequency}
    value = round(factor * getattr(configs[variant], key), 9)
    configs[variant] = replace(configs[variant], **{key: value})

    job = CaptionJob(
        workspace, "rsfd", f"{key}={value}", seed, experiment.streams, experiment.training
    )
    vocabulary = build_vocabulary(videos, settings.text, configs["fad"])
    torch.manual_seed(seed)
    model = rsfd.Model(configs["dss"], job.widths, vocabulary).to(job.device)
    objective = Likelihood(model, job.config, *job.splits[:2])
    checkpoints.append(job.checkpoint(model))
    fit(model, objective, job.config, seed, checkpoints[-1])

    tried, kept = (mean_measure(objective.validate.by_clip(m.to(job.device))) for m in (model, own))
    change = bootstrap([tried], [kept])
    rows.append([variant, key, value, tried.value, kept.value, *change[:3]])

# %% [markdown]
# Adopt a setting only if its interval lies above 0. The interval covers the choice of clips, and
# not that of the seed, so a smaller gain is likely to be noise.

# %%
columns = ["variant", "setting", "value", "CIDEr", "study's CIDEr", "difference", "low", "high"]
table = pd.DataFrame(rows, columns=columns)
table.to_csv(workspace.output("tuning.csv"), index=False)
for checkpoint in checkpoints:
    checkpoint.unlink(missing_ok=True)
print(table.round(4).to_string(index=False))
