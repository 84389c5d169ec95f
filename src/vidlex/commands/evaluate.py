"""`vidlex evaluate`: a retrieval run, tested on any study's test clips."""

import sys
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from vidlex.commands.runs import open_run, warn_of
from vidlex.core.errors import VidlexError
from vidlex.core.tasks import RETRIEVAL
from vidlex.metrics.retrieval import median_ranks, outcome_measures
from vidlex.models.registry import find_method
from vidlex.pipeline.job import study_data
from vidlex.pipeline.runner import Runner
from vidlex.pipeline.study import load_study
from vidlex.pipeline.workspace import Workspace
from vidlex.video.identity import differences


def evaluate(model: str | Path, study: str) -> dict[str, float]:
    """A retrieval run's scores on a study's test clips, such as those of another data set."""
    workspace, run = Workspace(study), open_run(Path(model), RETRIEVAL)
    settings, method = load_study(workspace), find_method(run.method)
    stores = workspace.stores([name for name in run.recipes if name in settings.features])
    for (name, recipe), width in zip(run.recipes.items(), run.model.widths, strict=True):
        store = stores.get(name)
        if not store or (_origin(store.recipe), store.width) != (_origin(recipe), width):
            raise VidlexError(
                f"{model} needs a stream called {name}, {width} wide, from {_origin(recipe)}. "
                f"The {study} study has none."
            )
        warn_of(run, name, differences(recipe, store.recipe))

    runner = Runner(workspace)
    runner.require_ready("vocabulary")
    for name in method.preparations(run.model.config):
        if run.method not in settings.methods:
            raise VidlexError(f"Give the {study} study a variant of {run.method}, for its {name}.")
        with chdir(workspace.root), redirect_stdout(sys.stderr):
            runner.provide(f"prepare/{name}")

    data = replace(study_data(workspace, list(run.recipes)), vocabulary=run.vocabulary)
    found = method.outputs(run.model, None, data, "test")
    measures = outcome_measures(found, data.clips["test"])
    return {name: measure.value for name, measure in measures.items()} | median_ranks(found)


def _origin(recipe: Mapping[str, Any]) -> str:
    return " ".join(filter(None, [recipe["extractor"], recipe["model"]])) or recipe["imported"]
