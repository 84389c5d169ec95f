# %% [markdown]
# # Which words are rare?
#
# Builds the vocabulary from the training captions alone, and labels each word high-frequency
# (HFT), low-frequency (LFT) or unmarked (UMT) by both of RSFD's rules.
#
# Reads `corpus.json`, `studies.<study>.text` and `.frequency`. Writes `vocabulary.json`. Takes
# seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.words import class_table, zipf_figure
from vidlex.text.frequency import build_vocabulary
from vidlex.text.tokens import tokenize

workspace = Workspace(study)
captions = workspace.corpus().captions_by_video("train")
videos = [[tokenize(caption) for caption in video] for video in captions]

# %% [markdown]
# The **ratio rule** looks at a word's occurrences per caption in the corpus, $\rho(w) = n(w) / N$,
# and its share of one video's words, $\varphi(w, v) = n_v(w) / T_v$.
#
# | | $\varphi \ge \gamma$ in some video | in none |
# |---|---|---|
# | $\rho \ge \delta$ | HFT | LFT |
# | $\rho < \delta$ | UMT | LFT |
#
# The **count rule** calls a word LFT when $n(w)$ is below a cut-off, and HFT otherwise.

# %%
vocabulary = build_vocabulary(videos, workspace.settings.text, workspace.settings.frequency)
vocabulary.save(workspace.output("vocabulary.json"))
cut = sum(len(caption) > vocabulary.max_words for video in videos for caption in video)
print(f"{len(vocabulary.counts):,} words; {cut:,} captions are cut to {vocabulary.max_words} words")
class_table(vocabulary)

# %% [markdown]
# On logarithmic axes, a Zipf tail is a straight line.

# %%
zipf_figure(vocabulary)
