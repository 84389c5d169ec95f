"""Clips as a reader sees them: a strip of frames, and captions with their rare words marked."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from markupsafe import Markup
from PIL import Image

from vidlex.core.corpus import Clip, Span
from vidlex.pipeline.workspace import Workspace
from vidlex.report.html import blocks, data_uri
from vidlex.text.frequency import LFT, UMT
from vidlex.text.tokens import tokenize
from vidlex.video.decode import VideoFile

FRAMES, HEIGHT = 6, 96


def frame_strip(path: Path, span: Span = None) -> Markup:
    with VideoFile(path) as file:
        frames = file.sample(FRAMES, span).pixels
    size = (max(round(HEIGHT * frames.shape[2] / frames.shape[1]), 1), HEIGHT)
    small = [np.asarray(Image.fromarray(frame).resize(size)) for frame in frames]
    spaced = [np.pad(frame, [(0, 0), (0, 3), (0, 0)], constant_values=255) for frame in small]
    buffer = io.BytesIO()
    Image.fromarray(np.hstack(spaced)).save(buffer, "jpeg", quality=88)
    alt = f"{len(frames)} frames of {path.name}, in time order"
    strip: Markup = blocks.image(data_uri("image/jpeg", buffer.getvalue()), alt)
    return strip


def clip_strip(workspace: Workspace, clip: Clip) -> Markup:
    """Nothing, for a clip that has features but no file."""
    file = clip.video.file
    return frame_strip(workspace.input("raw") / file, clip.span) if file else Markup()


def marked(caption: str, classes: Mapping[str, str]) -> Markup:
    """The caption, with its low-frequency and unmarked words marked."""
    pieces = []
    for piece in re.split(r"(\s+)", caption):
        name = classes.get("".join(tokenize(piece)))
        pieces.append((piece, name if name in (LFT, UMT) else None))
    html: Markup = blocks.marked(pieces)
    return html


def card(
    title: str, pictures: str, captions: Mapping[str, list[str]], classes: Mapping[str, str]
) -> Markup:
    """One clip, with captions by their source."""
    lines = {
        source: [marked(text, classes) for text in texts] for source, texts in captions.items()
    }
    html: Markup = blocks.card(title, pictures, lines)
    return html
