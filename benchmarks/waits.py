"""What a person waits for, in seconds. There is no peer, only a budget."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from decoding import paragraph_rate
from extraction import made_up_video

import vidlex
from vidlex.video.extraction import Extractors
from vidlex.video.index import FolderIndex
from vidlex.video.stream import Stream

BIN = Path(sys.executable).parent


def _seconds(*command: object, times: int = 3) -> float:
    found = []
    for _ in range(times):
        start = perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        found.append(perf_counter() - start)
    return median(found)


class _RandomFeatures(Extractors):
    def __call__(self, path: Path, streams: list[str]) -> dict:
        rows = np.random.default_rng(int(path.stem)).normal(size=(8, 768)).astype(np.float16)
        return {"appearance": {"features": rows, "position": np.linspace(0, 1, 8)}}


def _query(folder: Path) -> float:
    """The index is filled with made-up features, which changes no query's work."""
    os.environ["VIDLEX_CACHE"] = str(folder / ".cache")
    for number in range(1000):
        (folder / f"{number}.mp4").write_text(str(number))  # the index goes by content
    recipes = {"appearance": Stream("appearance").recipe()}
    FolderIndex(folder.resolve(), _RandomFeatures(recipes)).refresh()
    found = []
    for animal in ("cat", "dog", "horse", "bird", "goat", "seal"):  # the first loads the model
        start = perf_counter()
        assert len(vidlex.search(f"a {animal} catches a ball", folder)) == 1000
        found.append(perf_counter() - start)
    return median(found[1:])


def _only_plan_is_due() -> bool:
    subprocess.run(["dvc", "repro", "plan"], check=True, capture_output=True)
    status = subprocess.run(["dvc", "status", "--json", "dvc.yaml"], capture_output=True)
    return list(json.loads(status.stdout)) == ["plan"]


def _waits(folder: Path) -> Iterator[tuple[str, float, float]]:
    yield "vidlex --help", _seconds(BIN / "vidlex", "--help"), 0.5
    if shutil.which("dvc") and _only_plan_is_due():
        yield "dvc repro with nothing to do", _seconds("dvc", "repro"), 5

    command = BIN / "vidlex", "caption", made_up_video(folder / "a.mp4", 0)
    yield "vidlex caption from a cold start", _seconds(*command), 10

    (folder / "videos").mkdir()
    yield "a query over 1,000 indexed videos", _query(folder / "videos"), 0.3
    yield "a VLTinT sentence, in a batch of 16 videos", 1 / paragraph_rate(), 0.33


def speed() -> Iterator[dict]:
    with TemporaryDirectory() as folder:
        for name, seconds, budget in _waits(Path(folder)):
            yield {"name": name, "seconds": round(seconds, 3), "budget": budget}
