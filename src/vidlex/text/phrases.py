"""A caption's nouns and predicate, from spaCy's part-of-speech tags."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from vidlex.errors import VidlexError
from vidlex.progress import progress
from vidlex.text.tokens import tokenize

SPACY_MODEL = "en_core_web_sm"


class Phrases(NamedTuple):
    nouns: list[str]
    predicate: str


def parse(captions: Sequence[str]) -> list[Phrases]:
    """Distinct nouns, and the words from the first verb on; with no verb, the whole caption."""
    import spacy
    from spacy.tokens import Doc

    try:
        nlp = spacy.load(SPACY_MODEL, exclude=["parser", "ner", "lemmatizer", "senter"])
    except OSError:
        raise VidlexError(
            f"HMN's targets need spaCy's {SPACY_MODEL} (conda-forge: spacy-model-{SPACY_MODEL})."
        ) from None
    found = []
    for batch in progress(list(batched(captions, 1000)), "Tagging", "k"):
        for doc in nlp.pipe(Doc(nlp.vocab, tokenize(caption)) for caption in batch):
            nouns = [word.text for word in doc if word.pos_ in ("NOUN", "PROPN")]
            verb = next((word.i for word in doc if word.pos_ in ("VERB", "AUX")), 0)
            found.append(Phrases(list(dict.fromkeys(nouns)), " ".join(w.text for w in doc[verb:])))
    return found
