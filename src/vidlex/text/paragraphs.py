"""Paragraphs as the paragraph metrics read them."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

from vidlex.core.corpus import Video

NORMALISATIONS = ("letters", "punctuation")


def normalise(text: str, normalisation: str = "letters", reference: bool = False) -> str:
    """`letters` keeps a to z. `punctuation` makes a word of each full stop, in references only."""
    if normalisation == "letters":
        text = re.sub("[^a-zA-Z]", " ", text)
    elif reference:
        text = text.replace(".", " .")
    return " ".join(text.lower().split())


def sentence_words(sentence: str) -> list[str]:
    return sentence.lower().strip().removesuffix(".").replace(",", " ").split()


def ngrams(sentences: Sequence[str], order: int) -> list[tuple[str, ...]]:
    """They never cross from one sentence into the next."""
    groups = (
        zip(*(w[n:] for n in range(order)), strict=False) for w in map(sentence_words, sentences)
    )
    return list(chain.from_iterable(groups))


def tellings[Span](events: Mapping[Span, Sequence[str]]) -> list[list[str]]:
    """Telling k has each event's caption k. An event with fewer captions repeats its own."""
    most = max(map(len, events.values()))
    return [[captions[k % len(captions)] for captions in events.values()] for k in range(most)]


def references(video: Video) -> list[str]:
    captions = {number: event.captions for number, event in enumerate(video.events)}
    return video.paragraphs or [" ".join(telling) for telling in tellings(captions)]
