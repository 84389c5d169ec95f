"""What a notebook is given: its study's files, and the settings in its own plan alone."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError
from vidlex.core.settings import pick, typed
from vidlex.pipeline.project import importing_from
from vidlex.pipeline.workspace import STEP_KEY, Workspace

type Plan = dict[str, Any]


def plan_file(workspace: Workspace, step: str) -> Path:
    return workspace.runs / "plan" / f"{step}.json"


def fresh_plans(workspace: Workspace) -> dict[str, Plan]:
    """The plans that `vidlex plan` would write now.

    They are made in a new process, since this one may have imported code that has changed since.
    """
    done = subprocess.run(
        [sys.executable, "-P", "-m", "vidlex", "plan", "--study", workspace.name, "--json"],
        cwd=workspace.root,
        env=importing_from(),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise VidlexError(done.stderr.strip().removeprefix("Error: "))
    plans: dict[str, Plan] = json.loads(done.stdout)
    return plans


class Stage(Workspace):
    """A notebook can read no setting that its plan lacks, so none can change unnoticed."""

    def __init__(self, study: str, step: str) -> None:
        super().__init__(study)
        if STEP_KEY in os.environ:
            plan = json.loads(plan_file(self, step).read_bytes())
        else:
            plan = pick(fresh_plans(self), step, f"The {study} study")
        self.settings: dict[str, Any] = plan["settings"]

    def setting[T](self, name: str, kind: type[T]) -> T:
        return typed(kind, self.settings[name], name)
