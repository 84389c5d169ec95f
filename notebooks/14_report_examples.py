# %% [markdown]
# # What do the captions look like?
#
# Test clips picked by rule, failures included. Reads `scores/` and the videos, and becomes
# `examples.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
import numpy as np

from vidlex.pipeline.results import BASELINE
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import histogram_figure
from vidlex.report.clips import LEGEND, card, clip_strip
from vidlex.report.evidence import Evidence
from vidlex.report.page import Page

workspace = Workspace(study)
page, evidence = Page(workspace, "examples"), Evidence(workspace)
results, labels = evidence.results, evidence.labels
clips, classes = page.corpus.clips("test"), workspace.vocabulary().classes["ratio"]

chosen = evidence.chosen()
run = results.runs(chosen)[0]
scores = run.measures["CIDEr"].by_clip
rare_hits = sum(run.measures[f"{name} recall"].statistics[:, 0] for name in ("LFT", "UMT"))

page.header(
    "What do the captions look like?",
    f"{labels[chosen]}, the likelihood model chosen on validation data, has a median CIDEr of "
    f"{np.median(scores):.1f} on {len(clips):,} test clips at seed {run.seed}. In "
    f"{(rare_hits > 0).sum():,} of them it uses a rare word (LFT or UMT) that a reference has.",
)

# %%
page.figure(
    histogram_figure(scores, "CIDEr of one clip", "test clips"),
    "by_clip",
    f"The spread of {labels[chosen]}'s scores over the test clips.",
)

# %% [markdown]
# ## Clips
#
# The two best, the median and the two worst by CIDEr; the first two with the most correct rare
# words; and two at random.

# %%
ranked = np.argsort(-scores, kind="stable")
rules = {
    "Best": ranked[:2],
    "Median": ranked[[len(ranked) // 2]],
    "Worst": ranked[-2:],
    "Rare words": [n for n in np.argsort(-rare_hits, kind="stable")[:2] if rare_hits[n]],
    "Random": np.random.default_rng(0).permutation(len(clips))[:2],
}
picks = {}
for rule, numbers in rules.items():
    for number in numbers:
        picks.setdefault(int(number), rule)

# %%
models = [chosen, *evidence.present("rsfd", "baseline", "both"), *evidence.present("hmn", "full")]
models += evidence.tuned
full, public = [f"<p>{LEGEND}</p>"], [f"<p>{LEGEND}</p>"]
for number, rule in picks.items():
    clip = clips[number]
    title = f"{rule}: {clip.id}, CIDEr {scores[number]:.0f}"
    ours = {labels[key]: [results.runs(key)[0].captions[number]] for key in models}
    theirs = {
        "Nearest neighbour": [results.runs((BASELINE, "nearest"))[0].captions[number]],
        "References": clip.captions[:4],
    }
    strip = clip_strip(workspace, clip)
    full.append(card(title, strip, ours | theirs, classes))
    public.append(card(title, "", ours, classes))
page.restricted("".join(full), "".join(public))

# %%
page.footer()
