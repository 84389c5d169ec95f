"""Whether captions are English, which decides how they are scored."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache

import py3langid
from spellchecker import SpellChecker

from vidlex.text.scripts import is_character
from vidlex.text.tokens import tokenize

SAMPLE = 2000  # texts that are read, at most
SCRIPT_SHARE = 0.1  # of the texts; with more than this in another script, a set is not English
DICTIONARY_SHARE = 0.85  # of the words; with this many in the English dictionary, it is
CLEAR_LEAD = 12.0  # in log-probability, of the likeliest language over English


class Language(StrEnum):
    ENGLISH = "english"
    SPACED = "spaced"  # any other language that has spaces between its words
    UNSPACED = "unspaced"  # Chinese, Japanese, Thai, Lao, Khmer or Burmese


def language_of(texts: Iterable[str]) -> Language:
    """The language of a set of references. It is English unless there is evidence of another.

    The answer does not depend on the order of the texts.
    """
    distinct = sorted({unicodedata.normalize("NFC", text) for text in texts})
    sample = distinct[:: len(distinct) // SAMPLE + 1]
    captions = [words for text in sample if (words := _words(text))]
    if _many_are_mostly(is_character, captions):
        return Language.UNSPACED
    if _many_are_mostly(_is_not_latin, captions):
        return Language.SPACED
    # A single letter is a word in too many languages to count.
    words = [word for caption in captions for word in caption if len(word) > 1]
    return Language.ENGLISH if _are_english(words) else Language.SPACED


def _words(text: str) -> list[str]:
    """Its tokens, less numbers, symbols and codes such as `mp4`."""
    return [t for t in tokenize(text) if t[0].isalpha() and not any(map(str.isdigit, t))]


def _is_not_latin(word: str) -> bool:
    return not unicodedata.name(word[0], "").startswith("LATIN")


def _many_are_mostly(test: Callable[[str], bool], captions: Sequence[Sequence[str]]) -> bool:
    count = sum(2 * sum(map(test, words)) >= len(words) for words in captions)
    return count > SCRIPT_SHARE * len(captions)


def _are_english(words: Sequence[str]) -> bool:
    """Each test errs alone: letter statistics take "pizza, pasta" for Italian, and a dictionary
    lacks "minecraft". So either one is enough."""
    dictionary = _english_dictionary()
    if sum(word in dictionary for word in words) >= DICTIONARY_SHARE * len(words):
        return True
    log_probabilities = dict(py3langid.rank(f" {' '.join(words)} "))
    return bool(max(log_probabilities.values()) - log_probabilities["en"] < CLEAR_LEAD)


@cache
def _english_dictionary() -> SpellChecker:
    return SpellChecker(language="en")
