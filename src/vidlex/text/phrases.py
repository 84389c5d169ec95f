"""A caption's nouns and predicate, from spaCy's part-of-speech tags."""

from collections.abc import Sequence
from typing import NamedTuple

from vidlex.text.tagger import analyse
from vidlex.text.tokens import tokenize


class Phrases(NamedTuple):
    nouns: list[str]
    predicate: str


def parse(captions: Sequence[str]) -> list[Phrases]:
    """Distinct nouns, and the words from the first verb on; with no verb, the whole caption."""
    found = []
    for doc in analyse([tokenize(caption) for caption in captions], "parser", "lemmatizer"):
        nouns = [word.text for word in doc if word.pos_ in ("NOUN", "PROPN")]
        verb = next((word.i for word in doc if word.pos_ in ("VERB", "AUX")), 0)
        found.append(Phrases(list(dict.fromkeys(nouns)), " ".join(w.text for w in doc[verb:])))
    return found
