# %% [markdown]
# # What should the models' inner states learn to say?
#
# Each training caption gives three targets: its physical nouns, its predicate and its whole text,
# all as frozen sentence embeddings. HMN learns from all three, and VLTinT from the last. They are
# never a model's input.
#
# Reads `corpus.json` and `studies.<study>.targets`. Writes `targets/`, which is empty for a study
# without that setting. Takes seconds on the toy data and a few minutes on MSR-VTT.

# %% tags=["parameters"]
study = "toy"

# %%
import json
from collections import Counter

import pandas as pd

from vidlex.pipeline.workspace import Workspace
from vidlex.text.embedding import physical, sentence_encoder
from vidlex.text.phrases import Phrases, parse
from vidlex.training.targets import Targets

workspace = Workspace(study)
encoder = workspace.settings.targets
embed = sentence_encoder(encoder) if encoder else None
train = workspace.corpus().clips("train") if encoder else []
captions = list(dict.fromkeys(text for clip in train for text in clip.captions))

# %% [markdown]
# The toy generator knows its own nouns and predicates. Real captions are tagged by spaCy: the
# predicate runs from the first verb to the end, and a noun is kept if the encoder puts it nearer to
# words such as *dog* and *table* than to words such as *idea* and *advice*.

# %%
phrases, dropped = {}, Counter()
if workspace.settings.data.generate:
    lines = (workspace.input("raw") / "roles.jsonl").read_text(encoding="utf-8").splitlines()
    truth = {" ".join(entry["words"]): entry for entry in map(json.loads, lines)}
    phrases = {text: Phrases(truth[text]["nouns"], truth[text]["predicate"]) for text in captions}
elif captions:
    parsed = parse(captions)
    kept = physical(sorted({noun for nouns, _ in parsed for noun in nouns}), embed)
    for text, (nouns, predicate) in zip(captions, parsed, strict=True):
        phrases[text] = Phrases([noun for noun in nouns if noun in kept], predicate)
        dropped.update(noun for noun in nouns if noun not in kept)
pd.DataFrame(
    [(text, *phrases[text]) for text in captions[:8]], columns=["caption", *Phrases._fields]
)

# %% [markdown]
# The commonest nouns on each side of that choice:

# %%
used = Counter(noun for nouns, _ in phrases.values() for noun in nouns)
{
    "kept": [noun for noun, _ in used.most_common(15)],
    "dropped": [n for n, _ in dropped.most_common(15)],
}

# %% [markdown]
# Each distinct string is embedded once.

# %%
folder = workspace.output("targets")
folder.mkdir()
if captions:
    targets = Targets.build(phrases, embed)
    targets.save(folder)
    bare = sum(not nouns for nouns, _ in phrases.values())
    print(f"{len(targets.strings):,} strings for {len(captions):,} captions; {bare:,} have no noun")
