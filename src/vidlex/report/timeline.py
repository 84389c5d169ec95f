"""A video's events on a time axis, and its paragraph with repeated phrases marked."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from vidlex.core.corpus import Clip


def with_repeats_marked(sentences: Sequence[str]) -> list[str]:
    """HTML in which each 4-gram that the paragraph has already used is marked: what R@4 counts."""
    seen, marked = set(), []
    for sentence in sentences:
        words = sentence.split()
        repeated = np.zeros(len(words), bool)
        for start in range(len(words) - 3):
            repeated[start : start + 4] |= (gram := tuple(words[start : start + 4])) in seen
            seen.add(gram)
        pairs = zip(map(escape, words), repeated, strict=True)
        html = " ".join(
            f'<mark class="repeat">{word}</mark>' if again else word for word, again in pairs
        )
        marked.append(html.replace('</mark> <mark class="repeat">', " "))
    return marked


def timeline(title: str, clips: Sequence[Clip], details: Sequence[Mapping[str, str]]) -> str:
    """A bar for each event, and under it that event's `details`, whose values are HTML."""
    video, rows = clips[0].video, []
    duration = video.duration or 1.0
    for clip, lines in zip(clips, details, strict=True):
        start, end = clip.span or (0, duration)
        place = (
            f"margin-left:{100 * start / duration:.1f}%;width:{100 * (end - start) / duration:.1f}%"
        )
        terms = {"Seconds": f"{start:.1f} to {end:.1f}", **lines}
        items = "".join(f"<dt>{escape(k)}</dt><dd>{html}</dd>" for k, html in terms.items() if html)
        rows.append(f'<div class="track"><div style="{place}"></div></div><dl>{items}</dl>')
    return f'<section class="card"><h3>{escape(title)}</h3>{"".join(rows)}</section>'
