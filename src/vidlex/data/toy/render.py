"""Painting a story and encoding it as H.264."""

from collections.abc import Iterator
from math import cos, sin
from pathlib import Path
from random import Random

import av
from PIL import Image, ImageDraw

from vidlex.data.toy.story import Story
from vidlex.data.toy.world import COLOURS, KINDS

SIDE = 96
RATE = 6  # frames a second
EVENT_SECONDS = 2


def paint(story: Story, rng: Random) -> Iterator[Image.Image]:
    light = rng.randint(-5, 5)
    sky, ground = (tuple(c + light for c in colour) for colour in story.scene[2:])
    backdrop = Image.new("RGB", (SIDE, SIDE), sky)
    pen = ImageDraw.Draw(backdrop)
    pen.rectangle((0, rng.uniform(0.55, 0.75) * SIDE, SIDE, SIDE), ground)
    for _ in range(12):  # clutter
        x, y, size = rng.uniform(0, SIDE), rng.uniform(0, SIDE), rng.uniform(1, 4)
        pen.circle((x, y), size, tuple(c + rng.randint(-10, 10) for c in rng.choice((sky, ground))))

    frames = RATE * EVENT_SECONDS
    for event in story.events:
        for frame in range(frames):
            image = backdrop.copy()
            pen = ImageDraw.Draw(image)
            poses = event.action.poses(frame / (frames - 1))
            for thing, (x, y, scale, angle) in zip(event.things, poses, strict=True):
                x, y = (1 - x if event.mirrored else x) + event.shift[0], y + event.shift[1]
                c, s = (event.radius * scale * turn(angle) for turn in (cos, sin))
                corners = [
                    ((x + c * u - s * v) * SIDE, (y + s * u + c * v) * SIDE)
                    for u, v in KINDS[thing.kind]
                ]
                if scale:
                    pen.polygon(corners, COLOURS[thing.colour])
            yield image


def render(story: Story, rng: Random, path: Path) -> None:
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "crf": "16", "threads": "1"}
        stream = container.add_stream("libx264", rate=RATE, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width = stream.cctx.height = SIDE
        scaler = av.video.reformatter.VideoReformatter()
        for image in paint(story, rng):
            frame = scaler.reformat(av.VideoFrame.from_image(image), format="yuv420p", threads=1)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
