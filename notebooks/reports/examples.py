# %% [markdown]
# # What do the captions look like?
#
# Test clips picked by rule, failures included. Reads the scores and the videos, and becomes
# `examples.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "captions"  # the method or task of which the study must have an arm

# %%
import numpy as np

from vidlex.data.outputs import captions_of
from vidlex.metrics.baselines import nearest_captions
from vidlex.plots.figures import histogram_figure
from vidlex.report.clips import card, clip_strip
from vidlex.report.html import blocks
from vidlex.report.page import Page
from vidlex.text.frequency import tokens_by_video, word_classes

page = Page(study, "examples")
evidence = page.evidence
results, labels = evidence.results, evidence.labels
train, clips = page.corpus.clips("train"), page.corpus.clips("test")
videos, vocabulary = tokens_by_video(train), page.stage.vocabulary()
classes = word_classes(videos, vocabulary, page.study.long_tail)["ratio"]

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
# words; and two at random. Each method is shown by its first arm and by its best on validation
# data.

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
shown = [chosen]
for method in dict.fromkeys(evidence.arms[arm].method for arm in evidence.trained()):
    shown += [evidence.of_method(method)[0], results.chosen(evidence.of_method(method))]
said = {
    labels[arm]: captions_of(evidence.record(arm).outputs["test"], clips)
    for arm in (*shown, *evidence.tuned)
}
stores = page.stage.stores(page.study.to_run("captions")[0].streams)
nearest = nearest_captions(train, [clips[number] for number in picks], stores)

full, public = [blocks.legend()], [blocks.legend()]
for (number, rule), copied in zip(picks.items(), nearest, strict=True):
    clip = clips[number]
    title = f"{rule}: {clip.id}, CIDEr {scores[number]:.0f}"
    ours = {label: [captions[number]] for label, captions in said.items()}
    theirs = {"Nearest neighbour": [copied], "References": clip.captions[:4]}
    strip = clip_strip(page.stage, clip)
    full.append(card(title, strip, ours | theirs, classes))
    public.append(card(title, "", ours, classes))
page.restricted(full, public)

# %%
page.footer()
