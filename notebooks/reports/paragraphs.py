# %% [markdown]
# # Do modalities and an event memory make better paragraphs?
#
# VLTinT beside its baselines, each ablation as a paired difference, and some videos' timelines.
# Reads the scores and the first variant's first run, and becomes `paragraphs.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "vltint"  # the method or task of which the study must have an arm

# %%

import numpy as np
from IPython.display import display

from vidlex.core.corpus import in_time_order
from vidlex.core.tasks import PARAGRAPHS
from vidlex.data.outputs import paragraphs_of
from vidlex.metrics.paragraphs import PARAGRAPH_METRICS
from vidlex.models.vltint.inspection import selections
from vidlex.models.vltint.objective import read_stories
from vidlex.plots.figures import interval_figure
from vidlex.report.clips import clip_strip
from vidlex.report.page import Page
from vidlex.report.timeline import timeline, with_repeats_marked
from vidlex.text.tokens import tokenize

page = Page(study, "paragraphs")
evidence = page.evidence
results, labels = evidence.results, evidence.labels
main, *others = evidence.of_method("vltint")
rivals = [arm for arm in evidence.present("vltint/mart", "vltint/transformer") if arm != main]

page.header(
    "Do modalities and an event memory make better paragraphs?",
    f"{labels[main]} has a test CIDEr of {results.mean(main, 'CIDEr'):.1f} and an R@4 of "
    f"{results.mean(main, 'R@4'):.1f}, on {evidence.basis()}.",
    *(
        f"Against {labels[arm]}: {evidence.sentence(main, 'CIDEr', arm)} "
        + evidence.sentence(main, "R@4", arm) * (arm in rivals)
        for arm in rivals + evidence.trivial(PARAGRAPHS)
    ),
)

# %% [markdown]
# **VLTinT** writes a sentence for each given event, and consults its states at earlier events.
# **MART** carries one memory vector instead, and the **Transformer** sees each event alone. All
# read the same features. **R@4** is the share of a paragraph's four-word phrases that are repeats,
# so lower is better; **Div@2** is its distinct word pairs per word.
#
# ## Scores

# %%
page.table(
    evidence.score_table([main, *others, *evidence.trivial(PARAGRAPHS)], PARAGRAPH_METRICS),
    "paragraph_scores",
    f'Means over {evidence.basis()}, times 100, with "letters" normalisation. Both baselines write '
    f"the right number of sentences; shuffled video is {labels[main]} shown another video.",
)

# %%
config, cap = evidence.arms[main].model, page.stage.vocabulary().max_words
lengths = np.array([len(tokenize(t)) for clip in page.corpus.clips("train") for t in clip.captions])
lacking = [name for name in ("environment", "agents", "scene") if not getattr(config, name)]
page.text(
    f"Sentences are capped at {cap} words, which cuts {(lengths > cap).sum():,} of "
    f"{len(lengths):,} in training. The paper's cap of 20 would cut {(lengths > 20).mean():.0%}.",
    f"This study has no {' or '.join(lacking)} modality, so it cannot test what they add."
    * bool(lacking),
    evidence.not_run("vltint"),
)

# %%
if others:
    panels = {f"change in {m}": evidence.rows(others, m, main) for m in ("CIDEr", "R@4")}
    caption = (
        f"Paired differences from {labels[main]}, with 95% intervals; crosses are single seeds. A "
        "part helps if leaving it out lowers CIDEr or raises R@4."
    )
    table = evidence.difference_table(others, ["CIDEr", "METEOR", "Div@2", "R@4"], main)
    display(
        page.heading("Ablations"),
        page.figure(interval_figure(panels), "paragraphs", caption),
        page.table(table, "paragraph_differences", f"Test differences from {labels[main]}."),
    )

# %% [markdown]
# ## Timelines
#
# The best, the median and the worst test video by CIDEr, among those with several events. A bar
# shows each event's place in the video, and a marked phrase is one that the paragraph has already
# used. Where the model has agents and scene words, those that its hard attention kept are listed.

# %%
run, videos = evidence.run(main), in_time_order(page.corpus.clips("test"))
written = {
    labels[arm]: paragraphs_of(evidence.record(arm).outputs["test"], videos)
    for arm in (main, *rivals)
}
scores = results.runs(main)[0].measures["CIDEr"].by_clip
ranked = np.argsort(-scores, kind="stable").tolist()
ranked = [number for number in ranked if len(videos[number]) > 1] or ranked
picks = {ranked[0]: "Best", ranked[len(ranked) // 2]: "Median", ranked[-1]: "Worst"}

full, public = [], []
for number, rule in picks.items():
    clips = videos[number]
    said = {label: with_repeats_marked(texts[number]) for label, texts in written.items()}
    ours = [{label: said[label][place] for label in said} for place in range(len(clips))]
    if run:
        [story] = read_stories(run.model, page.stage.stores(list(run.recipes)), clips)
        for details, event in zip(ours, story.events, strict=True):
            details |= selections(run.model, event)
    with_data = [
        {"Frames": clip_strip(page.stage, clip), "Reference": clip.captions[0]} | details
        for clip, details in zip(clips, ours, strict=True)
    ]
    title = f"{rule}: {clips[0].video.id}, CIDEr {scores[number]:.0f}"
    full.append(timeline(title, clips, with_data))
    public.append(timeline(title, clips, ours))
if not run and (config.agents or config.scene):
    display(page.without_weights(main))
page.restricted(full, public)

# %%
page.footer(evidence.method_note())
