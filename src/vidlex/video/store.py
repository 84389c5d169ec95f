"""The feature store: one folder a stream, memory-mapped, keyed by video id.

Every column is one flat binary file with the videos' rows end to end. `features` and `position`
are always there; `position` is a row's place in its video, from 0 to 1. index.json has each
column's type and shape, each video's row count, and the recipe that made them, with its
`identity`.
"""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from vidlex.core.corpus import Clip, Span
from vidlex.core.errors import VidlexError
from vidlex.core.files import read_versioned, write_versioned
from vidlex.video.extractor import kind_of
from vidlex.video.rows import Rows

FORMAT = 2


def migrate_recipe(recipe: dict[str, Any]) -> dict[str, Any]:
    """A recipe from a store or run of format 1, which did not record what made its features."""
    kept = {key: value for key, value in recipe.items() if key != "revision"}
    return {"identity": None} | kept


MIGRATIONS = {1: lambda index: index | {"recipe": migrate_recipe(index["recipe"])}}


def write_store(folder: Path, recipe: dict[str, Any], videos: Iterable[tuple[str, Rows]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.json").unlink(missing_ok=True)  # written last, so it marks a whole store
    counts: dict[str, int] = {}
    columns: dict[str, Any] = {}
    with ExitStack() as stack:
        files = {}
        for video, rows in videos:
            for name, values in rows.items():
                kind = {"dtype": values.dtype.str, "shape": list(values.shape[1:])}
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.bin").open("wb"))
                if columns.setdefault(name, kind) != kind:
                    raise VidlexError(
                        f"{folder.name}: the {name} of {video} have shape {kind['shape']}, "
                        f"and earlier videos' have {columns[name]['shape']}."
                    )
                files[name].write(values.tobytes())
            counts[video] = len(rows["features"])
    index = {"recipe": recipe, "columns": columns, "counts": counts}
    write_versioned(folder / "index.json", FORMAT, index)


class FeatureStore:
    def __init__(self, folder: Path) -> None:
        index = read_versioned(folder / "index.json", FORMAT, MIGRATIONS)
        self.folder = folder
        self.recipe: dict[str, Any] = index["recipe"]
        edges = np.cumsum([0, *index["counts"].values()]).tolist()
        self._rows = {video: slice(*edges[n : n + 2]) for n, video in enumerate(index["counts"])}
        self.columns: Rows = {}
        for name, kind in index["columns"].items():
            shape = (edges[-1], *kind["shape"])
            self.columns[name] = (
                np.asarray(np.memmap(folder / f"{name}.bin", kind["dtype"], "c", shape=shape))
                if edges[-1]
                else np.empty(shape, kind["dtype"])
            )

    @property
    def width(self) -> int:
        return int(self.columns["features"].shape[1])

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, video: str) -> Rows:
        return {name: values[self._video_rows(video)] for name, values in self.columns.items()}

    def _video_rows(self, video: str) -> slice:
        if video not in self._rows:
            raise VidlexError(f"{self.folder} has no features for {video}.")
        return self._rows[video]

    def clip_rows(self, clip: Clip) -> tuple[int, int]:
        """First row and row count of a clip."""
        rows = self._video_rows(clip.video.id)
        if clip.span and not clip.video.duration:
            raise VidlexError(f"{clip.video.id}: a segment needs the video file, for its duration.")
        part = span_rows(
            self.columns["position"][rows], clip.span, clip.video.duration, self.recipe
        )
        return rows.start + part.start, part.stop - part.start

    def clip(self, clip: Clip) -> Rows:
        first, count = self.clip_rows(clip)
        return {name: values[first : first + count] for name, values in self.columns.items()}


def span_rows(
    positions: np.ndarray, span: Span, duration: float | None, recipe: dict[str, Any]
) -> slice:
    """The rows inside a span, or else the nearest frame's. Objects seen elsewhere do not count."""
    if span is None or not duration:
        return slice(0, len(positions))
    start, end = np.divide(span, duration)
    first, last = np.searchsorted(positions, start), np.searchsorted(positions, end, "right")
    if first == last and len(positions) and not kind_of(recipe.get("extractor")).detects:
        first = np.abs(positions - (start + end) / 2).argmin()
        last = first + 1
    return slice(int(first), int(last))
