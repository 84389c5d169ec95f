"""The project's one tokenizer. Reported COCO metrics apply their own to English."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from vidlex.text.scripts import is_character, split_word

_SEPARATORS = re.compile(r'[,;:!?"“”„«»()\[\]{}<>|…—¿¡。，、！？]')
_EDGES = ".'‘-–_/\\*~`^=+"

FUNCTION_WORDS = {"a", "an", "the", "his", "their", "and", "or", "while", "as", "is", "are"}
FUNCTION_WORDS |= {"of", "with", "to", "for", "at", "from", "by", "in", "on", "into"}


def tokenize(caption: str) -> list[str]:
    """Lower-case words without the punctuation around them; `t-shirt` and `it's` stay whole.

    In a script without spaces, such as Chinese or Thai, each character is a token.
    """
    words = spaced_words(caption)
    if caption.isascii():
        return words
    pieces = (piece for word in words for piece in split_word(word))
    return [token for piece in pieces if (token := piece.strip(_EDGES))]


def spaced_words(caption: str) -> list[str]:
    """The first step of `tokenize`, which cuts only at spaces and the commonest punctuation."""
    text = unicodedata.normalize("NFC", caption).lower().replace("’", "'")
    return [word for piece in _SEPARATORS.sub(" ", text).split() if (word := piece.strip(_EDGES))]


def join_tokens(tokens: Sequence[str]) -> str:
    """Text for a reader: spaces between tokens, but none between two unspaced characters."""
    parts = list(tokens[:1])
    for before, token in pairwise(tokens):
        parts.append(token if is_character(before) and is_character(token) else f" {token}")
    return "".join(parts)


def ends_badly(words: list[str]) -> bool:
    """Whether a caption is empty, or stops at an English word that needs another after it."""
    return not words or words[-1] in FUNCTION_WORDS


def one_line(caption: str) -> str:
    """Collapse white space, every kind of line break included."""
    return " ".join(caption.split())


def plain(caption: str) -> str:
    """A caption's tokens with a space between every two, so that `split` gives them back."""
    return " ".join(tokenize(caption))
