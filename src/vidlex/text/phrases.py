"""A caption's nouns and predicate, from spaCy's part-of-speech tags."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vidlex.core.errors import VidlexError
from vidlex.data.documents import read_json, reading
from vidlex.text.tagger import analyse
from vidlex.text.tokens import plain, tokenize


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


def read_phrases(path: Path, captions: Sequence[str]) -> dict[str, Phrases]:
    """From JSON Lines of `{"words", "nouns", "predicate"}`, which must cover every caption."""
    known = {}
    for number, entry in enumerate(read_json(path), 1):
        with reading(path, f"item {number}"):
            known[plain(" ".join(entry["words"]))] = Phrases(entry["nouns"], entry["predicate"])
    if missing := [caption for caption in captions if plain(caption) not in known]:
        raise VidlexError(f"{path} lacks {len(missing):,} captions, such as {missing[0]!r}.")
    return {caption: known[plain(caption)] for caption in captions}
