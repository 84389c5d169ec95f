# %% [markdown]
# # What data does the study use?
#
# Coverage, the audit's findings, caption lengths and a few clips. Reads `corpus.json` and the
# videos, and becomes `data.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
import numpy as np
import pandas as pd

from vidlex.plots.figures import histogram_figure
from vidlex.report.clips import card, clip_strip
from vidlex.report.page import Page
from vidlex.report.tables import coverage_table, findings_table
from vidlex.text.tokens import tokenize

page = Page(study, "data")
vocabulary = page.stage.vocabulary()
corpus, train = page.corpus, page.corpus.clips("train")
lengths = np.array([len(tokenize(text)) for clip in train for text in clip.captions])
repairs = sum(finding.action == "repaired" for finding in corpus.findings)

page.header(
    "What data does the study use?",
    f"It trains on {len(lengths):,} captions of {len(train):,} clips, chooses on "
    f"{len(corpus.clips('val')):,} clips and reports on {len(corpus.clips('test')):,}.",
    f"The audit made {repairs:,} repairs and left out {len(corpus.findings) - repairs:,} items.",
)

# %% [markdown]
# ## Coverage and audit

# %%
page.table(
    coverage_table(corpus),
    "coverage",
    "Videos that the annotations list, and those with sound captions and features.",
)

# %%
every = pd.DataFrame([vars(finding) for finding in corpus.findings])
caption = "What the audit found. The download names every item."
faults = page.table(findings_table(corpus), "audit", caption, download=every)
faults if corpus.findings else page.text("The audit found no faults.")

# %% [markdown]
# ## Captions

# %%
page.figure(
    histogram_figure(lengths, "words in a training caption", "captions", whole=True),
    "lengths",
    f"Caption lengths. The median is {np.median(lengths):.0f} words, and "
    f"{(lengths > vocabulary.max_words).sum():,} captions are cut to {vocabulary.max_words}.",
)

# %% [markdown]
# ## Training clips
#
# Up to four, evenly spaced in the order of their ids, with their first captions.

# %%
cards = []
for clip in train[:: -(-len(train) // 4)]:
    strip = clip_strip(page.stage, clip)
    cards.append(card(clip.id, strip, {"Captions": clip.captions[:4]}, {}))
page.restricted(cards)

# %%
page.footer()
