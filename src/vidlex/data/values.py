"""Single values as users write them: ids, captions, times and the names of splits."""

import ast
import math
import re
import unicodedata

MAX_CAPTION_CHARACTERS = 10_000

EVAL = "eval"
"""A split that stands for validation or for test, whichever the data set otherwise lacks."""

SPLIT_WORDS = {
    **dict.fromkeys(("train", "training", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev", "development"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("eval", "evaluation", "holdout", "heldout"), EVAL),
}

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LIST_OF_TEXTS = re.compile(rf"[\[(]\s*(?:(?:{_QUOTED})\s*(?:,\s*)?)*[\])]")


def is_blank(value: object) -> bool:
    return value is None or value == "" or value == []


def words_of(name: str) -> list[str]:
    """The words and numbers in a heading or a file's name: `enCap_2` has en, cap and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())


def split_called(value: object) -> str | None:
    """The split that a value is a name of, if any."""
    if not isinstance(value, str):
        return None
    return SPLIT_WORDS.get(re.sub(r"[\s_-]", "", value).lower())


def parse_split(value: object) -> str:
    """One of train, val and test."""
    if not (split := split_called(value)):
        raise ValueError(f"the split {value!r} is none of train, val and test")
    return "val" if split == EVAL else split


def split_in(name: str) -> str | None:
    """The one split that a longer name mentions, such as `captions_test` or `train_val`."""
    splits = {split for word in [name, *words_of(name)] if (split := split_called(word))}
    if splits == {"train", "val"}:
        return "train"
    return splits.pop() if len(splits) == 1 else None


def seconds(value: object) -> float:
    """Read 12.5, 12,5, 0:12.5 or 0:00:12.5."""
    text = str(value).strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the time {text!r} may have a decimal or a thousands comma; use a point")
    try:
        parts = [float(part) for part in text.removesuffix("s").replace(",", ".").split(":")]
    except ValueError:
        parts = []
    if not 0 < len(parts) <= 3 or not all(map(math.isfinite, parts)):
        raise ValueError(f"the time {text!r} is neither seconds nor [hours:]minutes:seconds")
    return sum(part * 60**place for place, part in enumerate(reversed(parts)))


def is_time(value: object) -> bool:
    return re.fullmatch(r"-?[\d:.,]*\d\s*s?", str(value).strip()) is not None


def caption_text(value: object, limit: int = MAX_CAPTION_CHARACTERS) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise TypeError(f"a caption must be text, not {type(value).__name__}")
    if len(value) > limit:
        raise ValueError(f"the caption is over the limit of {limit:,} characters")
    value.encode()  # JSON can hold half of a surrogate pair, which nothing downstream can
    return unicodedata.normalize("NFC", value)


def list_in_cell(text: str) -> list[str] | None:
    """The texts of a list that Python, NumPy or JSON wrote into one cell, if it is one."""
    if not _LIST_OF_TEXTS.fullmatch(text):
        return None
    try:
        texts = [ast.literal_eval(item.replace("\\/", "/")) for item in re.findall(_QUOTED, text)]
    except SyntaxError:
        raise ValueError("the cell holds a list whose quotes cannot be read") from None
    # JSON writes an emoji as two halves, which Python leaves apart.
    return [text.encode("utf-16", "surrogatepass").decode("utf-16") for text in texts]


def video_id(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise ValueError("the video id is missing")
    return unicodedata.normalize("NFC", str(value).strip())
