"""Which column holds the splits. Its values tell more than its heading does."""

from vidlex.core.errors import VidlexError
from vidlex.data.headings import KEY, may_name_videos, text_heading
from vidlex.data.sheet import Cells, Sheet, quoted
from vidlex.data.values import is_blank, split_called, split_in, words_of

_CERTAIN = {"split", "splits", "partition"}
_LIKELY = {"set", "subset", "phase", "stage", "mode", "usage", "fold", "dataset"}
_YES_OR_NO = {"0", "1", "0.0", "1.0", "true", "false", "yes", "no", "y", "n", "x"}


def split_headings(sheet: Sheet) -> list[str]:
    return [heading for heading in sheet.headings if _holds_splits(sheet, heading)]


def read_splits(sheet: Sheet) -> list[str | None]:
    """Each row's split, or None if it has none."""
    headings = split_headings(sheet)
    if not headings:
        _refuse_coded_splits(sheet)
        return [None] * len(sheet.rows)
    # Beside a column of names, one such as `split_seed` is no rival.
    named = [heading for heading in headings if any(map(split_called, sheet.column(heading)))]
    headings = named or headings

    def split(cells: Cells) -> str | None:
        found = None
        for heading in headings:
            if is_blank(value := cells.get(heading)):
                continue
            if not (name := split_called(value)):
                raise ValueError(
                    f"the split {value!r} is none of train, val and test. Write one of those "
                    f"under {heading!r}, or remove that column if it holds no splits."
                )
            if found and name != found:
                raise ValueError(f"{quoted(headings)} give different splits. Remove all but one.")
            found = name
        return found

    return sheet.parse(split, sheet.cells)


def _holds_splits(sheet: Sheet, heading: str) -> bool:
    if heading == KEY or may_name_videos(heading) or text_heading(heading):
        return False
    words = set(words_of(heading))
    if words & _CERTAIN:
        return True
    splits = [split_called(value) for value in sheet.filled(heading)]
    if words & _LIKELY:
        return any(splits)
    # A category may be called "train" or "testing" too: as one among many, or in railway videos.
    mostly_splits = 2 * sum(map(bool, splits)) > len(splits)
    return mostly_splits and set(splits) != {"train"}


def _refuse_coded_splits(sheet: Sheet) -> None:
    """Numbered folds and flags such as `is_test` do not say which rows are for validation."""
    for heading in sheet.headings:
        is_fold = bool({"fold", "kfold"} & set(words_of(heading)))
        is_flag = bool(split_in(heading))
        if not is_fold and not is_flag:
            continue
        values = {str(value).lower() for value in sheet.filled(heading)}
        if values and (is_fold or values <= _YES_OR_NO):
            raise VidlexError(
                f"{sheet.path}: {heading!r} could hold splits. Add a column 'split' with train, "
                f"val or test, or remove {heading!r} to have them drawn."
            )
