"""From one video file to each stream's rows, in one decoding pass."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from vidlex.video.decode import VideoFile
from vidlex.video.rows import Extractor, Rows


def extract_rows(
    path: Path,
    streams: Mapping[str, tuple[Extractor, int]],
    spans: Sequence[tuple[float, float] | None],
) -> dict[str, Rows]:
    """Each stream is an extractor and its frames a span. Rows come in time order."""
    jobs = [(name, span) for name in streams for span in spans]
    parts: dict[str, list[Rows]] = {name: [] for name in streams}
    with VideoFile(path) as file:
        groups = [file.pick(streams[name][1], span) for name, span in jobs]
        for place, frames in file.read(groups):
            name = jobs[place][0]
            rows = streams[name][0](frames.pixels)
            times = frames.times[rows.pop("frame", slice(None))]
            rows["features"] = rows["features"].astype(np.float16)
            parts[name].append(rows | {"position": times / file.duration})
    return {name: _in_time_order(rows) for name, rows in parts.items()}


def _in_time_order(parts: list[Rows]) -> Rows:
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    order = np.argsort(rows["position"], kind="stable")
    return {name: values[order] for name, values in rows.items()}
