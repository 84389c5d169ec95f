"""`vidlex caption`: a trained run, applied to video files."""

from pathlib import Path

from vidlex.core.device import best_device
from vidlex.core.errors import SomeVideosFailed, VidlexError
from vidlex.core.progress import progress
from vidlex.core.tasks import CAPTIONS
from vidlex.pipeline.run import Run
from vidlex.training.captioning import generate
from vidlex.training.features import ClipFeatures
from vidlex.video.decode import UnreadableVideo
from vidlex.video.extraction import Extractors
from vidlex.video.files import video_files

INCLUDED = Path(__file__).parents[1] / "captioner"


def load_run(folder: Path, task: str) -> tuple[Run, Extractors]:
    """A run, and the means to compute its features for new videos."""
    run: Run = Run.load(folder, best_device(), task)
    for name, recipe in run.recipes.items():
        if not recipe["extractor"]:
            raise VidlexError(
                f"{folder} was trained on {name} features from {recipe['imported']}, and does not "
                "know how to compute them. Name their extractor in params.yaml and train again."
            )
    return run, Extractors(run.recipes, dict(zip(run.recipes, run.model.widths, strict=True)))


def caption(*videos: str | Path, model: str | Path | None = None) -> list[dict[str, str]]:
    """Caption video files, and the videos under folders, as `{"video": path, "caption": text}`.

    `model` is a run's folder; by default, the included captioner. If some videos cannot be read,
    the rest are still captioned, and `SomeVideosFailed` carries both.
    """
    run, extractors = load_run(INCLUDED if model is None else Path(model), CAPTIONS)
    paths, failures = [], []
    for given in map(Path, videos):
        paths += (found := video_files(given) if given.is_dir() else [given])
        if not found:
            failures.append(f"{given}: the folder has no videos")

    results = []
    for path in progress(paths, "Captioning", "video"):
        try:
            streams = extractors(path, list(run.recipes))
        except UnreadableVideo as error:
            failures.append(str(error))
            continue
        features = ClipFeatures.of([[r["features"]] for r in streams.values()], run.model.device)
        results.append({"video": str(path), "caption": generate(run.model, features, run.beam)[0]})
    if failures:
        raise SomeVideosFailed(failures, results)
    return results
