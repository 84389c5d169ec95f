"""Paragraphs as the paragraph metrics read them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from vidlex.core.corpus import Video
from vidlex.text.scripts import split_word
from vidlex.text.tokens import tokenize

NORMALISATIONS = ("letters", "punctuation")
_JOINERS = "\u200c\u200d"  # invisible, and part of a word's spelling in Persian and Indian scripts


def normalise(
    text: str, normalisation: str = "letters", reference: bool = False, english: bool = True
) -> str:
    """Tokens joined by spaces.

    `letters` keeps a to z in English, as the official scorer does, and otherwise every letter.
    `punctuation` keeps everything, and makes a word of each full stop in a reference.
    """
    text = unicodedata.normalize("NFC", text)
    if normalisation == "letters" and english:
        text = re.sub("[^a-zA-Z]", " ", text)
    elif normalisation == "letters":
        text = "".join(character if _is_letter(character) else " " for character in text)
    elif reference:
        text = text.replace(".", " .")
    words = text.lower().split()
    if not english:
        words = [piece for word in words for piece in split_word(word, keep_punctuation=True)]
    return " ".join(words)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character in _JOINERS


def sentence_words(sentence: str, english: bool = True) -> list[str]:
    """The words that Div@2 and R@4 count. In English, this is the official scorer's rule."""
    if not english:
        return tokenize(sentence)
    text = unicodedata.normalize("NFC", sentence).lower()
    return text.strip().removesuffix(".").replace(",", " ").split()


def ngrams(sentences: Sequence[str], order: int, english: bool = True) -> list[tuple[str, ...]]:
    """They never cross from one sentence into the next."""
    found = []
    for sentence in sentences:
        words = sentence_words(sentence, english)
        found += [tuple(words[first : first + order]) for first in range(len(words) - order + 1)]
    return found


def tellings[Span](events: Mapping[Span, Sequence[str]]) -> list[list[str]]:
    """The ways to tell a video whose events have several captions each.

    The first way takes every event's first caption, the second way every second one, and so on.
    An event that runs out of captions starts again from its first.
    """
    most = max(map(len, events.values()))
    return [[captions[k % len(captions)] for captions in events.values()] for k in range(most)]


def references(video: Video) -> list[str]:
    events = sorted(video.events, key=lambda event: event.start)
    captions = {number: event.captions for number, event in enumerate(events)}
    return video.paragraphs or [" ".join(telling) for telling in tellings(captions)]
