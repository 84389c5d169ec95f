"""`vidlex caption`: a trained run, applied to video files."""

from pathlib import Path

from vidlex.commands.runs import extractors_of, name_skipped, open_run
from vidlex.core.errors import SomeVideosFailed
from vidlex.core.progress import progress
from vidlex.core.tasks import CAPTIONS
from vidlex.training.captioning import generate
from vidlex.training.features import ClipFeatures
from vidlex.video.decode import UnreadableVideo
from vidlex.video.files import Scan, scan

INCLUDED = Path(__file__).parents[1] / "captioner"


def caption(*videos: str | Path, model: str | Path | None = None) -> list[dict[str, str]]:
    """Caption video files, and the videos under folders, as `{"video": path, "caption": text}`.

    `model` is a run's folder; by default, the included captioner. If some videos cannot be read,
    the rest are still captioned, and `SomeVideosFailed` carries both.
    """
    run = open_run(INCLUDED if model is None else Path(model), CAPTIONS)
    extractors = extractors_of(run)
    paths, failures = [], []
    for given in map(Path, videos):
        found = scan(given) if given.is_dir() else Scan([given])
        paths += found.videos
        name_skipped(found.skipped)
        if not found.videos:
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
