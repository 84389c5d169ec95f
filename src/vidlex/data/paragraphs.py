"""A video's records as paragraphs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

from vidlex.core.errors import VidlexError
from vidlex.data.records import Record, events_of
from vidlex.text.paragraphs import tellings

MAX_PARAGRAPH_CHARACTERS = 100_000

type Paragraph = list[str]
"""Its sentences."""

_SENTENCE_END = re.compile(r"(?<=[.।؟])\s+|(?<=。)(?=\S)")


def paragraphs_of(records: Sequence[Record], alternatives: bool) -> list[Paragraph]:
    """The paragraphs that one video's records make, with events in the order of time.

    Texts without times are the sentences of one paragraph, unless they are `alternatives`.
    """
    texts = [record.caption for record in records if record.span is None]
    if alternatives or len(texts) == 1:
        paragraphs = [_SENTENCE_END.split(text) for text in texts]
    else:
        paragraphs = [texts] if texts else []
    events = events_of(record for record in records if record.span)
    events.sort(key=lambda event: event.start)
    if events:
        paragraphs += tellings(dict(enumerate(event.captions for event in events)))
    return paragraphs


def hold_whole_paragraphs(videos: Mapping[str, Sequence[Record]]) -> bool:
    """Whether most of the texts that share a video, and have no times, are several sentences."""
    texts = [text for group in _untimed(videos).values() for text in group]
    return 2 * sum(bool(_SENTENCE_END.search(text.strip())) for text in texts) > len(texts)


def are_alternatives(
    path: Path, videos: Mapping[str, Sequence[Record]], predicted: Mapping[str, Paragraph]
) -> bool:
    """Whether a video's several references without times are alternatives, or one paragraph.

    Single sentences are alternatives only where the predictions are single sentences too.
    """
    groups = _untimed(videos)
    if not groups or hold_whole_paragraphs(videos):
        return True
    if 2 * sum(len(predicted[video]) > 1 for video in groups) >= len(groups):
        return False
    said = sum(len(" ".join(predicted[video])) for video in groups)
    one_text = sum(mean(map(len, texts)) for texts in groups.values())
    all_texts = sum(len(" ".join(texts)) for texts in groups.values())
    if said > (one_text + all_texts) / 2:
        raise VidlexError(
            f"{path}: a video's texts could be the sentences of one paragraph, or alternative "
            "paragraphs. Join each paragraph into one text, and list them under 'references'."
        )
    return True


def _untimed(videos: Mapping[str, Sequence[Record]]) -> dict[str, list[str]]:
    """The texts without times, of the videos that have several."""
    texts = {video: [r.caption for r in group if not r.span] for video, group in videos.items()}
    return {video: group for video, group in texts.items() if len(group) > 1}
