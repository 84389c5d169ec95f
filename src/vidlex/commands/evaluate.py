"""`vidlex evaluate`: a retrieval run, tested on any study's test clips."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vidlex.core.device import best_device
from vidlex.core.errors import VidlexError
from vidlex.core.tasks import RETRIEVAL
from vidlex.metrics.retrieval import median_ranks, outcome_measures
from vidlex.models.hgr.model import Model
from vidlex.models.hgr.objective import asker, trained_scorer
from vidlex.models.hgr.preparation import Graphs
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace
from vidlex.training.retrieval import outcome, read_frames
from vidlex.video.frozen_text import FrozenText
from vidlex.video.store import FeatureStore


def evaluate(model: str | Path, study: str) -> dict[str, float]:
    """A retrieval run's scores on a study's test clips, such as those of another data set."""
    workspace, device = Workspace(study), best_device()
    run: Run[Model] = Run.load(Path(model), device, RETRIEVAL)
    if not workspace.settings.roles:
        raise VidlexError(
            f"Set studies.{study}.roles to spacy, and run `dvc repro graphs@{study}`."
        )
    stores: dict[str, FeatureStore] = {}
    for (name, recipe), width in zip(run.recipes.items(), run.model.widths, strict=True):
        stores |= workspace.stores([name] if name in workspace.settings.features else [])
        if name not in stores or (_origin(stores[name].recipe), stores[name].width) != (
            _origin(recipe),
            width,
        ):
            raise VidlexError(
                f"{model} needs a stream called {name}, {width} wide, from {_origin(recipe)}. "
                f"The {study} study has none."
            )
    clips, graphs = workspace.corpus().clips("test"), Graphs.load(workspace.input("graphs"))
    embed = FrozenText(next(iter(run.recipes.values())), workspace.cache)
    ask = asker(run.model, graphs.by_text, embed)
    found = outcome(
        trained_scorer(run.model, read_frames(stores, clips, device), ask), clips, graphs.choices
    )
    scores = {name: measure.value for name, measure in outcome_measures(found, clips).items()}
    return scores | median_ranks(found)


def _origin(recipe: Mapping[str, Any]) -> str:
    return " ".join(filter(None, [recipe["extractor"], recipe["model"]])) or recipe["imported"]
