# %% [markdown]
# # What should the models' inner states learn to say?
#
# Each training caption gives three targets: its physical nouns, its predicate and its whole text,
# all as frozen sentence embeddings. HMN learns from all three, and VLTinT from the last. They are
# never a model's input.
#
# Reads `corpus.json` and `preparations.targets`. Writes `targets/`. It runs before the first run
# that needs it, and takes seconds on the toy data and a few minutes on MSR-VTT.

# %% tags=["parameters"]
study = "toy"

# %%
from collections import Counter

from vidlex.pipeline.stage import Stage
from vidlex.text.embedding import physical, sentence_encoder
from vidlex.text.phrases import Phrases, parse, read_phrases
from vidlex.training.targets import Targets, TargetSettings

stage = Stage(study, "prepare/targets")
settings = stage.setting("preparation", TargetSettings)
embed = sentence_encoder(settings.encoder)
train = stage.corpus().clips("train")
captions = list(dict.fromkeys(text for clip in train for text in clip.captions))

# %% [markdown]
# The toy generator knows its own nouns and predicates, and gives them in the file `phrases`. Real
# captions are tagged by spaCy: the predicate runs from the first verb to the end, and a noun is
# kept if the encoder puts it nearer to words such as *dog* and *table* than to *idea* and *advice*.

# %%
phrases, dropped = {}, Counter()
if settings.phrases:
    phrases = read_phrases(stage.input("raw") / settings.phrases, captions)
else:
    parsed = parse(captions)
    kept = physical(sorted({noun for nouns, _ in parsed for noun in nouns}), embed)
    for text, (nouns, predicate) in zip(captions, parsed, strict=True):
        phrases[text] = Phrases([noun for noun in nouns if noun in kept], predicate)
        dropped.update(noun for noun in nouns if noun not in kept)

# %% tags=["figure"]
import pandas as pd

pd.DataFrame([phrases[text] for text in captions[:8]], index=captions[:8])

# %% [markdown]
# The commonest nouns on each side of that choice:

# %% tags=["figure"]
used = Counter(noun for nouns, _ in phrases.values() for noun in nouns)
{
    "kept": [noun for noun, _ in used.most_common(15)],
    "dropped": [noun for noun, _ in dropped.most_common(15)],
}

# %% [markdown]
# Each distinct string is embedded once.

# %%
targets = Targets.build(phrases, embed)
targets.save(stage.output("targets"))

# %% tags=["figure"]
bare = sum(not nouns for nouns, _ in phrases.values())
print(f"{len(targets.strings):,} strings for {len(captions):,} captions; {bare:,} have no noun")
