# %% [markdown]
# # Do modalities and an event memory make better paragraphs?
#
# VLTinT beside its baselines, each ablation as a paired difference, and some videos' timelines.
# Reads `scores/` and the first variant's first run, and becomes `paragraphs.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from html import escape

import numpy as np
from IPython.display import display

from vidlex.core.corpus import in_time_order
from vidlex.core.tasks import PARAGRAPHS
from vidlex.metrics.paragraphs import PARAGRAPH_METRICS
from vidlex.models.vltint.inspection import selections
from vidlex.models.vltint.objective import read_stories
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.plots.figures import interval_figure
from vidlex.report.clips import clip_strip
from vidlex.report.evidence import Evidence
from vidlex.report.page import Page
from vidlex.report.timeline import timeline, with_repeats_marked
from vidlex.text.tokens import tokenize

workspace = Workspace(study)
page, evidence = Page(workspace, "paragraphs"), Evidence(workspace, PARAGRAPHS)
results, labels = evidence.results, evidence.labels
main, *others = evidence.trained()
rivals = [key for key in evidence.present("vltint", "mart", "transformer") if key != main]

page.header(
    "Do modalities and an event memory make better paragraphs?",
    f"{labels[main]} has a test CIDEr of {results.mean(main, 'CIDEr'):.1f} and an R@4 of "
    f"{results.mean(main, 'R@4'):.1f}, on {evidence.basis()}.",
    *(
        f"Against {labels[key]}: {evidence.sentence(main, 'CIDEr', key)} "
        + evidence.sentence(main, "R@4", key) * (key in rivals)
        for key in rivals + evidence.trivial()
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
    evidence.score_table([main, *others, *evidence.trivial()], PARAGRAPH_METRICS),
    "paragraph_scores",
    f'Means over {evidence.basis()}, times 100, with "letters" normalisation. Both baselines write '
    f"the right number of sentences; shuffled video is {labels[main]} shown another video.",
)

# %%
config, cap = evidence.experiments[main].model, workspace.vocabulary().max_words
lengths = np.array([len(tokenize(t)) for clip in page.corpus.clips("train") for t in clip.captions])
lacking = [name for name in ("environment", "agents", "scene") if not getattr(config, name)]
absent = [name for name in workspace.params.variants["vltint"] if ("vltint", name) not in labels]
page.text(
    f"Sentences are capped at {cap} words, which cuts {(lengths > cap).sum():,} of "
    f"{len(lengths):,} in training. The paper's cap of 20 would cut {(lengths > 20).mean():.0%}.",
    f"This study has no {' or '.join(lacking)} modality, so it cannot test what they add."
    * bool(lacking),
    f"Not run in this study: {', '.join(absent)}." * bool(absent),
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
first = results.runs(main)[0]
run = Run.load(workspace.input(run_name(*main, first.seed)))
stores, videos = workspace.stores(list(run.recipes)), in_time_order(page.corpus.clips("test"))
scores = first.measures["CIDEr"].by_clip
ranked = np.argsort(-scores, kind="stable").tolist()
ranked = [number for number in ranked if len(videos[number]) > 1] or ranked
picks = {ranked[0]: "Best", ranked[len(ranked) // 2]: "Median", ranked[-1]: "Worst"}

full, public = [], []
for number, rule in picks.items():
    [(clips, events)] = read_stories(run.model, stores, videos[number])
    said = {
        labels[k]: with_repeats_marked(results.runs(k)[0].captions[number]) for k in (main, *rivals)
    }
    ours = [
        {name: sentences[place] for name, sentences in said.items()}
        | {name: escape(text) for name, text in selections(run.model, event).items()}
        for place, event in enumerate(events)
    ]
    theirs = [
        {"Frames": clip_strip(workspace, c), "Reference": escape(c.captions[0])} for c in clips
    ]
    title = f"{rule}: {clips[0].video.id}, CIDEr {scores[number]:.0f}"
    full.append(timeline(title, clips, list(map(dict.__or__, theirs, ours))))
    public.append(timeline(title, clips, ours))
page.restricted("".join(full), "".join(public))

# %%
page.footer(evidence.method_note())
