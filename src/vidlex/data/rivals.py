"""Telling another system's predictions from references, as `score runs/*.json REFERENCES` needs."""

from collections.abc import Sequence

from vidlex.core.errors import VidlexError
from vidlex.data.headings import PREDICTION_WORDS, REFERENCE_WORDS, text_heading
from vidlex.data.sheet import Sheet
from vidlex.data.values import words_of

_ADVICE = (
    "To compare two systems, use `vidlex compare A B REFERENCES`. If it does hold references, "
    "put 'references' in its name, or call its column or key 'reference'."
)


def refuse_rivals(
    predictions: Sheet, references: Sequence[Sheet], suspects: Sequence[Sheet]
) -> None:
    """`suspects` are the references that have one text a clip, for clips that others have too."""
    for sheet in references:
        if sheet.path.samefile(predictions.path) and len(references) == 1:
            return  # a file against itself is a fair test of the scorer
        if _says_references(sheet):
            continue
        if _says_predictions(sheet):
            reason = "its captions are called predictions"
        elif sheet.path.samefile(predictions.path):
            reason = "it is the file that is scored"
        elif any(sheet is suspect for suspect in suspects) and _stands_out(
            sheet, predictions, references, suspects
        ):
            reason = "it has one text a clip, as a system's output has"
        else:
            continue
        raise VidlexError(f"{sheet.path} is given as references, but {reason}. {_ADVICE}")


def _roles(sheet: Sheet) -> set[str]:
    headings = map(text_heading, [*sheet.headings, sheet.section])
    return {heading.role for heading in headings if heading}


def _says_references(sheet: Sheet) -> bool:
    name = set(words_of(sheet.path.stem))
    return "reference" in _roles(sheet) or bool(name & REFERENCE_WORDS - {"target"})


def _says_predictions(sheet: Sheet) -> bool:
    section = text_heading(sheet.section)
    return _roles(sheet) == {"prediction"} or bool(section and section.role == "prediction")


def _stands_out(
    sheet: Sheet, predictions: Sheet, references: Sequence[Sheet], suspects: Sequence[Sheet]
) -> bool:
    """Whether it resembles a system's output in a way that some other file of references does not.

    Files that are all alike, such as one for each annotator, do not stand out.
    """
    if set(words_of(sheet.path.stem)) & (PREDICTION_WORDS | {"result", "results"}):
        return True

    def has_one_text_a_clip(other: Sheet) -> bool:
        return any(other is suspect for suspect in suspects)

    def has_form_of_output(other: Sheet) -> bool:
        in_form = _form(other) == _form(predictions) or _is_results_form(other)
        return in_form and not _says_references(other)

    def lies_beside(other: Sheet) -> bool:
        return other.path.resolve().parent == predictions.path.resolve().parent

    tests = has_one_text_a_clip, has_form_of_output, lies_beside
    return any(test(sheet) and not all(map(test, references)) for test in tests)


def _form(sheet: Sheet) -> tuple[str, str, frozenset[str]]:
    return sheet.path.suffix.lower(), sheet.section, frozenset(sheet.headings)


def _is_results_form(sheet: Sheet) -> bool:
    """COCO's or ActivityNet's form for results."""
    is_coco = not sheet.section and set(sheet.headings) == {"image_id", "caption"}
    return is_coco or sheet.section.lower() == "results"
