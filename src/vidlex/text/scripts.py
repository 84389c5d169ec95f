"""Finding the edges of words in scripts other than the Latin one."""

import re
import unicodedata
from functools import cache

# A character that English never needs: one past the Latin letters and the general punctuation,
# or a French or German single quotation mark.
_FOREIGN = re.compile(r"[\u0370-\u1dff\u1f00-\u1fff\u2070-\U0010ffff\u2039\u203a\u201a]")
_UNSPACED = re.compile(
    r"[\u0e00-\u0eff"  # Thai and Lao
    r"\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f"  # Burmese
    r"\u1780-\u17ff"  # Khmer
    r"\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # Japanese kana and repetition marks
    r"\u3100-\u312f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"  # Chinese
)
# Unicode calls these letters, but they combine: Thai and Lao "am", and half-width voicing marks.
_COMBINING_LETTERS = "\u0e33\u0eb3\uff9e\uff9f"
# It calls these punctuation, but Hebrew and Armenian write them inside words.
_INSIDE_WORDS = "\u05f3\u05f4\u055a\u055b\u055c\u055e"
_ZERO_WIDTH_SPACE = "\u200b"


@cache
def _combines(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or character in _COMBINING_LETTERS


@cache
def _is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character)) and unicodedata.category(character) != "Nd"


@cache
def _is_punctuation(character: str) -> bool:
    if character.isascii() or character in _INSIDE_WORDS:
        return False
    return unicodedata.category(character)[0] == "P" or character == _ZERO_WIDTH_SPACE


def is_character(token: str) -> bool:
    """Whether a token is one character, with its marks, of a script that has no spaces."""
    return bool(token) and _is_unspaced(token[0]) and all(map(_combines, token[1:]))


def split_word(word: str, keep_punctuation: bool = False) -> list[str]:
    """Cut text without spaces at other scripts' punctuation, and around each unspaced character.

    Combining marks stay with their base. Latin words and numbers stay whole.
    """
    if not _FOREIGN.search(word):
        return [word]
    pieces, inside_word = [""], False
    for character in word:
        if _combines(character):
            pieces[-1] += character
        elif _is_punctuation(character):
            pieces.append(character if keep_punctuation else "")
            inside_word = False
        elif inside_word and not _is_unspaced(character):
            pieces[-1] += character
        else:
            pieces.append(character)
            inside_word = not _is_unspaced(character)
    return [piece for piece in pieces if piece]
