"""Which column names the videos."""

from vidlex.core.errors import VidlexError
from vidlex.data.headings import KEY, LABEL_HEADINGS, VIDEO_HEADINGS, names_videos, squeezed
from vidlex.data.names import Videos
from vidlex.data.sheet import Sheet, quoted
from vidlex.data.values import is_blank, video_id


def video_headings(sheet: Sheet) -> list[str]:
    """The candidates, best first. `id` and `name` count only where there is no other."""
    preference = VIDEO_HEADINGS + LABEL_HEADINGS
    known = [heading for heading in sheet.headings if squeezed(heading) in preference]
    known.sort(key=lambda heading: preference.index(squeezed(heading)))
    keys = [KEY] if KEY in sheet.headings else []
    return keys + list(filter(names_videos, known)) or known


def read_videos(sheet: Sheet, known: Videos | None = None, timed: bool = False) -> list[str]:
    """Each row's video. Of several columns, one that names `known` videos is preferred."""
    headings = video_headings(sheet)
    if not headings:
        raise VidlexError(
            f"{sheet.path}: none of {quoted(sheet.headings)} names the video. "
            "Call that column or key 'video'."
        )
    if sheet.share_a_row(headings):
        headings = [_choose(sheet, headings, known, timed)]
    values = sheet.column(headings[0])
    for heading in headings[1:]:
        values = [b if a is None else a for a, b in zip(values, sheet.column(heading), strict=True)]
    return sheet.parse(video_id, values)


def _choose(sheet: Sheet, headings: list[str], known: Videos | None, timed: bool) -> str:
    hits = {heading: _known_videos(sheet, heading, known) for heading in headings}
    counts = {heading: sum(map(bool, found)) for heading, found in hits.items()}
    best, *others = [heading for heading in headings if counts[heading] == max(counts.values())]
    for other in others:
        both_name_videos = zip(hits[best], hits[other], strict=True)
        disagree = any(a and b and not set(a) & set(b) for a, b in both_name_videos)
        if disagree or (not timed and _tells_more_apart(sheet, other, best)):
            raise VidlexError(
                f"{sheet.path}: {quoted([best, other])} could each name the video, and they "
                "disagree. Remove or rename the one that does not."
            )
    for other in headings:
        if not timed and squeezed(other) == "clipid" and _tells_more_apart(sheet, other, best):
            raise VidlexError(
                f"{sheet.path}: {other!r} gives several clips for one {best!r}, without times. "
                f"Add 'start' and 'end', or remove {other!r}."
            )
    return best


def _known_videos(sheet: Sheet, heading: str, known: Videos | None) -> list[list[str]]:
    """For each row, the known videos that its value under this heading could mean."""
    values = [str(value).strip() for value in sheet.column(heading)]
    found = {value: known.closest(value) if known else [] for value in set(values)}
    return [found[value] for value in values]


def _tells_more_apart(sheet: Sheet, heading: str, than: str) -> bool:
    both = zip(sheet.column(than), sheet.column(heading), strict=True)
    pairs = {(str(a), str(b)) for a, b in both if not is_blank(b)}
    return len(pairs) > len({a for a, _ in pairs})
