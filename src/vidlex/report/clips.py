"""Clips as a reader sees them: a strip of frames, and captions with their rare words marked."""

import io
from collections.abc import Mapping
from html import escape
from pathlib import Path

import numpy as np
from PIL import Image

from vidlex.core.corpus import Clip, Span
from vidlex.pipeline.workspace import Workspace
from vidlex.report.blocks import data_uri
from vidlex.text.frequency import LFT, UMT
from vidlex.text.tokens import tokenize
from vidlex.video.decode import VideoFile

FRAMES, HEIGHT = 6, 96
LEGEND = (
    'Marked: <mark class="LFT">low-frequency</mark> and '
    '<mark class="UMT">rare but typical</mark> words.'
)


def frame_strip(path: Path, span: Span = None) -> str:
    with VideoFile(path) as file:
        frames = file.sample(FRAMES, span).pixels
    size = (max(round(HEIGHT * frames.shape[2] / frames.shape[1]), 1), HEIGHT)
    small = [np.asarray(Image.fromarray(frame).resize(size)) for frame in frames]
    spaced = [np.pad(frame, [(0, 0), (0, 3), (0, 0)], constant_values=255) for frame in small]
    buffer = io.BytesIO()
    Image.fromarray(np.hstack(spaced)).save(buffer, "jpeg", quality=88)
    alt = escape(f"{len(frames)} frames of {path.name}, in time order")
    return f'<img alt="{alt}" src="{data_uri("image/jpeg", buffer.getvalue())}">'


def clip_strip(workspace: Workspace, clip: Clip) -> str:
    """Nothing, for a clip that has features but no file."""
    file = clip.video.file
    return frame_strip(workspace.input("raw") / file, clip.span) if file else ""


def marked(caption: str, classes: Mapping[str, str]) -> str:
    words = []
    for word in caption.split():
        name = classes.get("".join(tokenize(word)))
        words.append(
            f'<mark class="{name}">{escape(word)}</mark>' if name in (LFT, UMT) else escape(word)
        )
    return " ".join(words)


def card(
    title: str, strip: str, captions: Mapping[str, list[str]], classes: Mapping[str, str]
) -> str:
    """One clip, with captions by their source."""
    lines = "".join(
        f"<dt>{escape(source)}</dt><dd>{'<br>'.join(marked(t, classes) for t in texts)}</dd>"
        for source, texts in captions.items()
    )
    return f'<section class="card"><h3>{escape(title)}</h3>{strip}<dl>{lines}</dl></section>'
