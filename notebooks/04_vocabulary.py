# %% [markdown]
# # Which words can a model say?
#
# Builds the vocabulary from the training captions alone.
#
# Reads `corpus.json` and the study's `text`. Writes `vocabulary.json`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from vidlex.pipeline.stage import Stage
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import TextConfig, Vocabulary

stage = Stage(study, "vocabulary")
captions = [tokenize(text) for clip in stage.corpus().clips("train") for text in clip.captions]

# %% [markdown]
# A word that occurs fewer than `min_count` times becomes `<unk>`, which no model says. A caption
# is cut after `max_words` words.

# %%
vocabulary = Vocabulary.build(captions, stage.setting("text", TextConfig))
vocabulary.save(stage.output("vocabulary.json"))

# %% tags=["figure"]
from vidlex.plots.figures import histogram_figure

lengths = [len(caption) for caption in captions]
cut = sum(length > vocabulary.max_words for length in lengths)
print(f"{len(vocabulary.counts):,} words; {cut:,} captions are cut to {vocabulary.max_words} words")
histogram_figure(lengths, "words in a training caption", "captions", whole=True)
