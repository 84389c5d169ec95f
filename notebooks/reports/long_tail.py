# %% [markdown]
# # How long is the tail, and who uses it?
#
# The three frequency classes, their sensitivity to both thresholds, and each system's use of them.
# Reads `vocabulary.json` and the scores, and becomes `long_tail.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "captions"  # the method or task of which the study must have an arm

# %%
from vidlex.plots.words import class_table, sensitivity_figure, tail_finding, zipf_figure
from vidlex.report.page import Page
from vidlex.text.frequency import CLASSES, WordStatistics, tokens_by_video, word_classes

page = Page(study, "long_tail")
evidence = page.evidence
vocabulary, thresholds = page.stage.vocabulary(), page.study.long_tail
videos = tokens_by_video(page.corpus.clips("train"))
vocabulary.classes = word_classes(videos, vocabulary, thresholds)
classes = class_table(vocabulary)
chosen = evidence.chosen()

page.header(
    "How long is the tail, and who uses it?",
    tail_finding(vocabulary, thresholds.gamma),
    f"{evidence.labels[chosen]}, the likelihood model chosen on validation data, uses "
    f"{evidence.results.mean(chosen, 'distinct words'):,.0f} distinct words on {evidence.basis()}.",
)

# %%
page.figure(
    zipf_figure(vocabulary),
    "zipf",
    "Training words by rank and count, on logarithmic axes, with the class that each rule gives.",
)

# %% [markdown]
# ## The three classes
#
# By the **ratio rule**, a word is typical of a video when it makes up at least γ of that video's
# caption words. A word that is typical of no video is low-frequency (**LFT**). Any other is
# high-frequency (**HFT**) if it occurs at least δ times per caption in the corpus, and otherwise
# unmarked (**UMT**): rare, but typical of some video. The **count rule** has one cut-off
# and no UMT.

# %%
page.table(classes, "classes", "Class sizes, from the training captions alone.")

# %% [markdown]
# ## Sensitivity to the thresholds

# %%
page.figure(
    sensitivity_figure(WordStatistics(videos), vocabulary, thresholds),
    "sensitivity",
    "Words in each class of the ratio rule, as each threshold runs from a quarter to four times "
    "its setting, which is in bold. γ alone decides LFT; δ divides the rest.",
)

# %% [markdown]
# ## Who uses which words

# %%
metrics = [f"{name} {kind}" for name in CLASSES for kind in ("recall", "precision")]
page.table(
    evidence.score_table([*evidence.trained(), *evidence.trivial()], [*metrics, "distinct words"]),
    "long_tail",
    f"Percentages, as means over {evidence.basis()}. Recall is the share of a class's words in a "
    "clip's references that the caption uses; one caption cannot hold them all. Precision is the "
    "share of the caption's words of that class that some reference has, and is n/a when a run "
    "uses none.",
)

# %%
page.footer()
