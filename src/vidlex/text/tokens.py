"""The project's one tokenizer. Reported COCO metrics apply their own on top."""

import re
import unicodedata

_SEPARATORS = re.compile(r'[,;:!?"“”„«»()\[\]{}<>|…—¿¡。，、！？]')
_EDGES = ".'‘-–_/\\*~`^=+"


def tokenize(caption: str) -> list[str]:
    """Lower-case words without the punctuation around them; `t-shirt` and `it's` stay whole."""
    text = unicodedata.normalize("NFC", caption).lower().replace("’", "'")
    return [word for piece in _SEPARATORS.sub(" ", text).split() if (word := piece.strip(_EDGES))]


def one_line(caption: str) -> str:
    """Collapse white space, every kind of line break included."""
    return " ".join(caption.split())
