"""`vidlex.load` and `vidlex.results`: a run and a study's scores, for use in Python."""

import warnings
from pathlib import Path

import pandas as pd

from vidlex.core.errors import VidlexError
from vidlex.pipeline.freshness import is_current
from vidlex.pipeline.project import project_root
from vidlex.pipeline.run import Run
from vidlex.pipeline.study import study_name
from vidlex.pipeline.workspace import Workspace


def load(run: str | Path, device: str = "cpu") -> Run:
    """A run's folder, as its `model`, `settings`, `vocabulary`, `history` and `outputs`.

    In a project, the path may also start at its root, wherever the notebook lies.
    """
    folder = Path(run).expanduser()
    if folder.parts[:1] == ("runs",) and not folder.exists():
        folder = project_root() / folder
    return Run.load(folder, device)


def results(study: str | None = None) -> pd.DataFrame:
    """The columns `method, variant, seed, split, metric, value`, with scores times 100.

    It warns if the study's code or settings have changed since.
    """
    workspace = Workspace(study_name(study))
    path = workspace.root / "reports" / workspace.name / "results.csv"
    rerun = f"Run `make study STUDY={workspace.name}`."
    if not path.exists():
        raise VidlexError(f"The {workspace.name} study has no results yet. {rerun}")
    if not is_current(workspace):
        message = f"The results of {workspace.name} come from other code or settings. {rerun}"
        warnings.warn(message, stacklevel=2)
    return pd.read_csv(path, keep_default_na=False, na_values={"value": [""]})
