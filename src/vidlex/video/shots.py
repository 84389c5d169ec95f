"""Cutting a video at its shot changes, with FFmpeg's scene-change filter."""

from itertools import pairwise
from pathlib import Path

import av
import av.filter

from vidlex.video.decode import VideoFile

THRESHOLD = (
    10.0  # FFmpeg's default: a sudden change of this percentage in the mean pixel difference
)
SHORTEST = 1.0  # seconds; a flash or a quicker cut starts no new shot


def shots(path: Path) -> list[tuple[float, float]]:
    """Spans that cover the whole video."""
    edges, graph = [0.0], None
    with VideoFile(path) as file:
        for time, frame in file.every_frame((128, 72)):
            if graph is None:
                graph = av.filter.Graph()
                source = graph.add_buffer(
                    None, frame.width, frame.height, frame.format, "in", frame.time_base
                )
                detector = graph.add("scdet", threshold=str(THRESHOLD))
                graph.link_nodes(source, detector, graph.add("buffersink")).configure()
            graph.vpush(frame)
            cut = "lavfi.scd.time" in graph.vpull().metadata
            if cut and min(time - edges[-1], file.duration - time) >= SHORTEST:
                edges.append(time)
        return list(pairwise([*edges, file.duration]))
