"""Which columns hold the captions."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from vidlex.core.errors import VidlexError
from vidlex.data.headings import KEY, Role, TextHeading, may_name_videos, text_heading
from vidlex.data.sheet import Cells, Sheet, quoted
from vidlex.data.values import caption_text, is_blank, is_time, list_in_cell, words_of

SAMPLE = 200  # values that show what a column holds
SENTENCE_WORDS = 4

# Columns that hold prose, and yet no captions.
_REMARKS = {"note", "notes", "comment", "comments", "remark", "remarks", "title", "source", "tags"}
_REMARKS |= {"keywords", "category", "topic", "license", "licence", "credit", "attribution", "url"}
_REMARKS |= {"location", "author", "channel", "prompt", "question", "transcript", "subtitle", "asr"}
_REMARKS |= {"subtitles", "date", "name", "path", "file", "folder", "copyright", "tokens", "time"}
_VATEX = {"english": ("en", "cap"), "chinese": ("ch", "cap")}
_SEPARATORS = ("|||", "|", "\n", ";")


def caption_headings(sheet: Sheet, wanted: Role, language: str = "English") -> list[str]:
    """The columns to read as predictions or as references. There may be none.

    A heading that says which it holds comes before a neutral one such as `caption`.
    """
    found = _candidates(sheet)
    spoken = _VATEX.get(language.lower())
    if any(heading.family == spoken for heading in found.values()):
        unwanted = set(_VATEX.values()) - {spoken}
        found = {name: heading for name, heading in found.items() if heading.family not in unwanted}

    chosen = [name for name, heading in found.items() if heading.role == wanted]
    if not chosen:
        chosen = [name for name, heading in found.items() if heading.role == "caption"]
        chosen += _unknown_prose(sheet) if chosen else []
    chosen = chosen or list(found)

    families = {found[name].family if name in found else name for name in chosen}
    several_meanings = len(families) > 1 or wanted == "prediction"
    if several_meanings and sheet.share_a_row(chosen):
        advice = f"Give only the one to use the heading {wanted!r}"
        if wanted == "reference":
            advice += ", or call them 'reference1', 'reference2' and so on to use them all"
        raise VidlexError(
            f"{sheet.path}: {quoted(chosen)} could each hold the {wanted}s. {advice}."
        )
    return chosen


def _candidates(sheet: Sheet) -> dict[str, TextHeading]:
    found = {name: heading for name in sheet.headings if (heading := text_heading(name))}
    # Beside a column of sentences, one of labels or numbers is no rival, whatever it is called.
    prose = {name: heading for name, heading in found.items() if _holds_prose(sheet, name, 2)}
    plain = {"caption", "sentence", "prediction", "reference"}
    for name, heading in found.items():
        if "".join(heading.family) in plain and not _holds_links_or_numbers(sheet, name):
            prose[name] = heading
    return {name: heading for name, heading in found.items() if name in prose} or found


def _unknown_prose(sheet: Sheet) -> list[str]:
    """Columns of sentences under a heading such as `model_a`, which could be anybody's captions."""
    return [
        name
        for name in sheet.headings
        if name != KEY
        and not text_heading(name)
        and not may_name_videos(name)
        and not _REMARKS & set(words_of(name))
        and _holds_prose(sheet, name, SENTENCE_WORDS)
    ]


def _sample(sheet: Sheet, heading: str) -> list[Any]:
    values = (cells.get(heading) for cells in sheet.cells)
    filled = (value for value in values if not is_blank(value))
    return [value[0] if isinstance(value, list) else value for value in islice(filled, SAMPLE)]


def _mostly(tests: Iterable[object]) -> bool:
    results = list(map(bool, tests))
    return 2 * sum(results) > len(results)


def _holds_prose(sheet: Sheet, heading: str, least_words: int) -> bool:
    def words(text: str) -> int:
        unspaced = sum(character >= "\u0e00" and character.isalpha() for character in text)
        return len(text.split()) + unspaced // 2  # Thai, Chinese and Japanese have no spaces

    values = _sample(sheet, heading)
    return _mostly(isinstance(value, str) and words(value) >= least_words for value in values)


def _holds_links_or_numbers(sheet: Sheet, heading: str) -> bool:
    return _mostly(is_time(value) or "://" in str(value) for value in _sample(sheet, heading))


def read_captions(sheet: Sheet, headings: list[str], limit: int) -> list[list[str]]:
    """Each row's captions. A cell may hold a list of them."""
    separators = {heading: _separator(sheet, heading) for heading in headings}

    def captions(cells: Cells) -> list[str]:
        texts = []
        present = False
        for heading, separator in separators.items():
            if heading in cells:
                present = True
                texts += _texts(cells[heading], separator)
        if not present and any(map(text_heading, cells)):
            return []  # a prediction among references, or the other way round
        if not present and [] not in cells.values():
            raise ValueError(f"{headings[0]!r} is missing")
        if len(texts) != 1:  # not every row fills every numbered column
            texts = [text for text in texts if not is_blank(text)] or [""]
        return [caption_text(text, limit) for text in texts]

    return sheet.parse(captions, sheet.cells)


def _separator(sheet: Sheet, heading: str) -> str | None:
    """What parts the captions in a table's cell, where the heading is a plural."""
    is_table = sheet.rows[0][0].startswith("line")
    if is_table and heading.lower().endswith(("captions", "references", "refs")):
        values = _sample(sheet, heading)
        for separator in _SEPARATORS:
            if _mostly(separator in value for value in values):
                return separator
    return None


def _texts(value: Any, separator: str | None) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, str):
        if value.startswith(("[", "(")) and (listed := list_in_cell(value)) is not None:
            return listed
        if separator:
            return [text.strip() for text in value.split(separator)]
    return [value]
