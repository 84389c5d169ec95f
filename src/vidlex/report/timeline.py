"""A video's events on a time axis, and its paragraph with repeated phrases marked."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
from markupsafe import Markup

from vidlex.core.corpus import Clip
from vidlex.report.html import blocks


def with_repeats_marked(sentences: Sequence[str]) -> list[Markup]:
    """Each 4-gram that the paragraph has already used is marked: what R@4 counts."""
    seen, marked = set(), []
    for sentence in sentences:
        words = sentence.split()
        repeated = np.zeros(len(words), bool)
        for start in range(len(words) - 3):
            repeated[start : start + 4] |= (gram := tuple(words[start : start + 4])) in seen
            seen.add(gram)
        pieces: list[tuple[str, str | None]] = []
        for again, run in groupby(zip(words, repeated, strict=True), lambda pair: pair[1]):
            pieces += [(" ", None), (" ".join(w for w, _ in run), "repeat" if again else None)]
        marked.append(blocks.marked(pieces[1:]))
    return marked


def timeline(title: str, clips: Sequence[Clip], details: Sequence[Mapping[str, str]]) -> Markup:
    """A bar for each event, and under it that event's `details`."""
    duration = clips[0].video.duration or 1.0
    events = [(*(c.span or (0, duration)), lines) for c, lines in zip(clips, details, strict=True)]
    html: Markup = blocks.timeline(title, duration, events)
    return html
