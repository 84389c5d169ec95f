"""What the commands that apply a trained run to videos have in common."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from vidlex.core.device import best_device
from vidlex.core.errors import VidlexError
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.models.registry import find_method
from vidlex.pipeline.run import Run
from vidlex.video.extraction import Extractors
from vidlex.video.identity import differences

_COMMANDS = {CAPTIONS: "caption", RETRIEVAL: "search", PARAGRAPHS: "describe"}


def open_run(folder: Path, task: str) -> Run:
    run = Run.load(folder, best_device())
    if (found := find_method(run.method).task) != task:
        raise VidlexError(
            f"{folder} is a run for {found}, which `vidlex {_COMMANDS[found]}` uses. "
            f"`vidlex {_COMMANDS[task]}` needs one for {task}."
        )
    return run


def extractors_of(run: Run) -> Extractors:
    """The means to compute a run's features for new videos."""
    for name, recipe in run.recipes.items():
        if not recipe["extractor"]:
            raise VidlexError(
                f"{run.folder} was trained on {name} features from {recipe['imported']}, and does "
                "not know how to compute them. Name their extractor in params.yaml and train again."
            )
        warn_of(run, name, differences(recipe))
    return Extractors(run.recipes, dict(zip(run.recipes, run.model.widths, strict=True)))


def warn_of(run: Run, stream: str, changes: Sequence[str]) -> None:
    if changes:
        warnings.warn(
            f"The {stream} features differ from those that {run.folder} was trained on: "
            f"{'; '.join(changes)}.",
            stacklevel=2,
        )


def name_skipped(files: Mapping[Path, str]) -> None:
    """Files in a folder that are no videos are no error, but each may have been meant as one."""
    for path, reason in files.items():
        warnings.warn(f"Skipped {path}: {reason}.", stacklevel=2)
