# %% [markdown]
# # How long is a data set's tail of rare words?
#
# RSFD's frequency split from the captions alone, for a data set whose videos you do not have.
# Reads the annotations in the study's data folder, and becomes `words.html`. Takes seconds. No DVC
# stage runs it: `vidlex plan --study msvd`, then `vidlex stage words --study msvd`.

# %% tags=["parameters"]
study = "msvd"

# %%
from dataclasses import asdict

from vidlex.core.files import fingerprint
from vidlex.data.layouts import read_corpus
from vidlex.pipeline.records import code_version
from vidlex.pipeline.stage import Stage
from vidlex.pipeline.study import Study
from vidlex.plots.words import class_table, sensitivity_figure, tail_finding, zipf_figure
from vidlex.report.blocks import Sheet
from vidlex.report.provenance import listed
from vidlex.text.frequency import WordStatistics, build_vocabulary
from vidlex.text.tokens import tokenize

stage = Stage(study, "words")
settings, sheet = (
    stage.setting("study", Study),
    Sheet(stage.output("figures/words", under="reports")),
)
corpus = read_corpus(stage.input("raw"), settings.data)
videos = [[tokenize(text) for text in video] for video in corpus.captions_by_video("train")]
vocabulary = build_vocabulary(videos, settings.text, settings.long_tail)
words, classes = WordStatistics(videos), class_table(vocabulary)

once = sum(count == 1 for count in words.counts.values())
findings = [
    tail_finding(vocabulary, settings.long_tail.gamma),
    f"The {words.captions:,} training captions of {len(videos):,} videos have "
    f"{len(words.counts):,} distinct words, of which {once:,} occur once.",
]
caveats = ["This page rests on captions alone. No video was read, and no model trained."]
question = "How long is the tail of rare words?"
sheet.opening(f"vidlex · {study}", question, findings, caveats + corpus.notes)

# %%
caption = "Training words by rank and count, with the class that each of RSFD's rules gives."
sheet.figure(zipf_figure(vocabulary), "zipf", caption)

# %% [markdown]
# ## The three classes
#
# Under the ratio rule, **LFT** words never reach the share γ of any one video's words. The others
# are **HFT** if the corpus has at least δ of them per caption, and otherwise **UMT**. The count
# rule calls every word below one cut-off LFT.

# %%
sheet.table(classes, "classes", "Class sizes.")

# %%
caption = "Class sizes under the ratio rule at other thresholds. The study's own are in bold."
sheet.figure(sensitivity_figure(words, vocabulary, settings.long_tail), "sensitivity", caption)

# %%
sheet.closing(
    {
        "Code": code_version(stage.root),
        "Data": f"fingerprint {fingerprint(videos)[:12]} of the training captions",
        "Words": listed(asdict(settings.text) | asdict(settings.long_tail)),
        "Rebuild": f"vidlex stage words --study {study}",
    }
)
