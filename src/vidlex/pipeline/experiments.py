"""Catching a `dvc exp run -S` that has changed another study than the one that runs."""

import os
import subprocess
from pathlib import Path

from vidlex.core.errors import VidlexError
from vidlex.data.documents import read_text
from vidlex.pipeline.study import parse_yaml
from vidlex.pipeline.workspace import Workspace


def require_own_overrides(workspace: Workspace) -> None:
    """DVC applies -S to the params.yaml of the folder that it is started in."""
    baseline, default = os.environ.get("DVC_EXP_BASELINE_REV"), Path("params.yaml")
    if not baseline or workspace.file == workspace.root / default:
        return
    command = ["git", "show", f"{baseline}:./{default}"]
    committed = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
    now = parse_yaml(read_text(workspace.root / default), default)
    if not committed.returncode and parse_yaml(committed.stdout, default) != now:
        raise VidlexError(
            f"This experiment changes the default study's params.yaml, which {workspace.name} does "
            "not read. If -S did that, undo it, and run `dvc exp run -S ...` in "
            f"studies/{workspace.name}. If the change is yours, commit it first."
        )
