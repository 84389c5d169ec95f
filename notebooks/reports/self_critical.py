# %% [markdown]
# # What does self-critical training add?
#
# Each tuned run against the run that it started from. Reads the scores and the runs' histories, and
# becomes `self_critical.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "captions"  # the method or task of which the study must have an arm

# %%

import pandas as pd
from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.plots.figures import curves_figure, interval_figure
from vidlex.report.page import Page

page = Page(study, "self_critical")
evidence = page.evidence
results, labels, tuned = evidence.results, evidence.labels, evidence.tuned

findings = [
    f"{labels[start]}, after tuning: {evidence.sentence(arm, 'CIDEr', start)} Its distinct words "
    f"go from {results.mean(start, 'distinct words'):,.0f} to "
    f"{results.mean(arm, 'distinct words'):,.0f}."
    for arm, start in tuned.items()
]
page.header(
    "What does self-critical training add?",
    f"On {evidence.basis()}:" if tuned else "No run was tuned in this study.",
    *findings,
)

# %%
if tuned:
    panels = {
        f"change in {metric}": [evidence.rows([k], metric, start)[0] for k, start in tuned.items()]
        for metric in ("CIDEr", "UMT recall", "LFT recall")
    }
    caption = "Paired differences from the starting run, with 95% intervals; crosses are seeds."
    display(page.figure(interval_figure(panels), "self_critical", caption))

# %% [markdown]
# Self-critical training (**SCST**) rewards a model's own samples by their CIDEr on training clips.
# It optimises the metric that is reported, so a tuned score must not be ranked against a score from
# likelihood training. The other metrics show whether anything else improves, and at what cost.

# %%
if tuned:
    pairs = [arm for after, before in tuned.items() for arm in (before, after)]
    tail = ["HFT recall", "UMT recall", "LFT recall", "distinct words", "novel captions"]
    caption = f"Means over {evidence.basis()}, times 100; higher is better."
    display(page.heading("Before and after"))
    display(
        page.table(
            evidence.score_table(pairs, [*METRICS, "bad endings"]),
            "tuned",
            caption
            + (" Bad endings, where lower is better, stop at a word such as “a” or “with”."),
        )
    )
    display(page.heading("The long tail"))
    display(page.table(evidence.score_table(pairs, tail), "tuned_tail", caption))
    metrics = [*METRICS, "UMT recall", "LFT recall"]
    tables = [evidence.difference_table([arm], metrics, start) for arm, start in tuned.items()]
    display(page.table(pd.concat(tables), "tuned_differences", "Test differences made by tuning."))

# %%
curves = []
for arm in tuned:
    for seed in page.study.seeds:
        curves.append((labels[arm], evidence.colours[arm], evidence.record(arm, seed).history))
if tuned:
    rewards = {"sample reward": "reward of samples", "greedy reward": "reward of greedy caption"}
    plot = curves_figure(curves, rewards | {"validation": "validation CIDEr"})
    caption = "Rewards on training clips, times 100, and validation CIDEr; one line a seed."
    display(page.heading("During tuning"), page.figure(plot, "rewards", caption))
    plot = curves_figure(curves, {"length": "words in a caption", "bad endings": "bad endings (%)"})
    caption = "Length and bad endings of the greedy captions of training clips."
    display(page.figure(plot, "habits", caption))

# %%
page.footer(evidence.method_note())
