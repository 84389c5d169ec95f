"""`vidlex caption`: a trained run, applied to video files."""

from pathlib import Path

import numpy as np
import torch

from vidlex.data.media import video_files
from vidlex.device import best_device
from vidlex.errors import SomeVideosFailed, VidlexError
from vidlex.progress import progress
from vidlex.study.run import Run
from vidlex.training.captioning import generate
from vidlex.training.features import ClipFeatures
from vidlex.video.decode import UnreadableVideo
from vidlex.video.extraction import Extractors


def caption(*videos: str | Path, model: str | Path) -> list[dict[str, str]]:
    """Caption video files, and the videos under folders, as `{"video": path, "caption": text}`.

    If some cannot be read, the rest are still captioned, and `SomeVideosFailed` carries both.
    """
    device = best_device()
    run = Run.load(Path(model), device)
    for name, recipe in run.recipes.items():
        if not recipe["extractor"]:
            raise VidlexError(
                f"{model} was trained on {name} features from {recipe['imported']}, and does not "
                "know how to compute them. Name their extractor in params.yaml and train again."
            )
    paths, failures = [], []
    for given in map(Path, videos):
        paths += (found := video_files(given) if given.is_dir() else [given])
        if not found:
            failures.append(f"{given}: the folder has no videos")

    extractors = Extractors(run.recipes)
    results = []
    for path in progress(paths, "Captioning", "video"):
        try:
            streams = extractors(path, list(run.recipes))
        except UnreadableVideo as error:
            failures.append(str(error))
            continue
        tables = [torch.from_numpy(rows["features"]).to(device) for rows in streams.values()]
        for name, table, width in zip(streams, tables, run.model.widths, strict=True):
            if table.shape[1] != width:
                raise VidlexError(
                    f"{model} expects {name} features {width} wide, and its extractor gives "
                    f"{table.shape[1]}: the file that it was trained on came from another one."
                )
        features = ClipFeatures(tables, [np.array([[0, len(table)]]) for table in tables])
        results.append({"video": str(path), "caption": generate(run.model, features, run.beam)[0]})
    if failures:
        raise SomeVideosFailed(failures, results)
    return results
