"""What the heading of a column, or a key in JSON, says about its content."""

from functools import cache
from typing import Literal, NamedTuple

from vidlex.data.values import words_of

KEY = "(key)"
"""The heading of ids that are the keys of a JSON mapping."""

# In order of preference.
VIDEO_HEADINGS = (
    *("videoid", "video", "imageid", "clipid", "clip", "videoname", "videofile", "videopath"),
    *("filename", "file", "filepath", "path", "vid", "clipname", "clippath", "videofilename"),
    *("vidname", "youtubeid"),
)
# These may just as well number or label the rows, so they serve only in the absence of the others.
LABEL_HEADINGS = ("id", "name")

CAPTION_WORDS = {"caption", "captions", "cap", "caps", "sentence", "sentences", "text", "texts"}
CAPTION_WORDS |= {"description", "descriptions", "paragraph", "paragraphs", "raw"}
PREDICTION_WORDS = {"prediction", "predictions", "pred", "preds", "predicted", "generated"}
PREDICTION_WORDS |= {"hypothesis", "hypotheses", "hyp", "hyps", "candidate", "output", "outputs"}
REFERENCE_WORDS = {"reference", "references", "ref", "refs", "gt", "gts", "truth", "truths"}
REFERENCE_WORDS |= {"groundtruth", "gold", "target", "human"}
_TEXT_FILLERS = {"ground", "model", "video", "clip"}
# With one of these, as in `caption_id`, a column is about the captions and holds none.
_ABOUT_CAPTIONS = {"id", "ids", "index", "idx", "count", "num", "number", "length", "len", "score"}
_ABOUT_CAPTIONS |= {"source", "author", "type", "lang", "language", "tokens", "url", "path", "file"}

_START_WORDS = {"start", "starts", "begin", "beginning", "from", "onset"}
_END_WORDS = {"end", "ends", "stop", "finish", "to", "until", "offset"}
_SPAN_WORDS = {"timestamp", "timestamps", "segment", "segments", "span", "interval", "window"}
_SPAN_WORDS |= {"time", "times", "timecode"}
_TIME_FILLERS = _SPAN_WORDS | {"t", "ts", "at", "in", "seg", "clip", "event", "stamp", "range"}
_UNITS = {  # how many make a second
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 1000),
}

type Role = Literal["prediction", "reference", "caption"]


class TextHeading(NamedTuple):
    role: Role
    family: tuple[str, ...]  # the same for `caption`, `caption2` and `caption_3`
    qualified: bool  # by a word that we do not know, as in `caption_fr`


class TimeHeading(NamedTuple):
    part: Literal["start", "end", "both"]
    per_second: int | None  # None where another word, as in `start_frame`, hides the unit


@cache
def squeezed(heading: str) -> str:
    """Without letter case, spaces and punctuation."""
    return "".join(words_of(heading))


def names_videos(heading: str) -> bool:
    return squeezed(heading) in VIDEO_HEADINGS


def may_name_videos(heading: str) -> bool:
    return squeezed(heading) in VIDEO_HEADINGS + LABEL_HEADINGS


@cache
def text_heading(heading: str) -> TextHeading | None:
    words = [word for word in words_of(heading) if not word.isdigit()]
    if words in (["encap"], ["chcap"]):  # VATEX's, in lower case
        words = [words[0][:2], "cap"]
    present = set(words)
    if present & _ABOUT_CAPTIONS:
        return None
    role: Role
    if present & PREDICTION_WORDS:
        role = "prediction"
    elif present & REFERENCE_WORDS:
        role = "reference"
    elif present & CAPTION_WORDS:
        role = "caption"
    else:
        return None
    known = CAPTION_WORDS | PREDICTION_WORDS | REFERENCE_WORDS | _TEXT_FILLERS
    return TextHeading(role, tuple(word.removesuffix("s") for word in words), bool(present - known))


@cache
def time_heading(heading: str) -> TimeHeading | None:
    words = set(_time_words(heading))
    starts, ends = words & _START_WORDS, words & _END_WORDS
    if not (starts or ends or words & _SPAN_WORDS) or words & _ABOUT_CAPTIONS:
        return None
    units = [_UNITS[word] for word in sorted(words & _UNITS.keys())]
    unknown = words - starts - ends - _TIME_FILLERS - _UNITS.keys()
    per_second = None if unknown else units[0] if units else 1
    if bool(starts) == bool(ends):
        return TimeHeading("both", per_second)
    return TimeHeading("start" if starts else "end", per_second)


def _time_words(heading: str) -> list[str]:
    """Its words, where `starttime` and `tend` count as two."""
    plain = squeezed(heading)
    if plain in ("t0", "t1"):
        return ["start" if plain == "t0" else "end"]
    if plain in ("firstframe", "lastframe"):
        return ["start" if plain == "firstframe" else "end", "frame"]
    for edge in ("start", "begin", "end", "stop"):
        rest = plain.removeprefix(edge) if plain.startswith(edge) else plain.removesuffix(edge)
        if rest != plain and (rest in _TIME_FILLERS or rest in _UNITS):
            return [edge, rest]
    return words_of(heading)
