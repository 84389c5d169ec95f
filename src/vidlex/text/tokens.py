"""The project's one tokenizer. Reported COCO metrics apply their own on top."""

import re
import unicodedata

_SEPARATORS = re.compile(r'[,;:!?"“”„«»()\[\]{}<>|…—¿¡。，、！？]')
_EDGES = ".'‘-–_/\\*~`^=+"

FUNCTION_WORDS = {"a", "an", "the", "his", "their", "and", "or", "while", "as", "is", "are"}
FUNCTION_WORDS |= {"of", "with", "to", "for", "at", "from", "by", "in", "on", "into"}


def tokenize(caption: str) -> list[str]:
    """Lower-case words without the punctuation around them; `t-shirt` and `it's` stay whole."""
    text = unicodedata.normalize("NFC", caption).lower().replace("’", "'")
    return [word for piece in _SEPARATORS.sub(" ", text).split() if (word := piece.strip(_EDGES))]


def ends_badly(words: list[str]) -> bool:
    """Whether a caption is empty, or stops at an English word that needs another after it."""
    return not words or words[-1] in FUNCTION_WORDS


def one_line(caption: str) -> str:
    """Collapse white space, every kind of line break included."""
    return " ".join(caption.split())


def plain(caption: str) -> str:
    return " ".join(tokenize(caption))
