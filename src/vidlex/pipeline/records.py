"""A finished run's record: small enough to commit, and all that scores and reports need of it."""

import json
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from vidlex.core.files import read_versioned, write_versioned
from vidlex.pipeline.workspace import Workspace

FORMAT = 1
HELD_OUT = ("val", "test")


@dataclass
class Record:
    """It holds the model's own outputs, and none of the data set's text."""

    key: str  # a digest of its plan and its inputs
    plan: dict[str, Any]  # the settings, and digests of the code, packages and features
    code: str  # the version and commit that made it
    run: dict[str, Any]  # its run.json: settings, the features' recipes and the hardware
    history: list[dict[str, float]]
    diagnostics: dict[str, Any]
    outputs: dict[str, Any]  # by split

    @classmethod
    def of_folder(cls, folder: Path, key: str, plan: dict[str, Any], root: Path) -> Self:
        def read(name: str) -> Any:
            return json.loads((folder / f"{name}.json").read_bytes())

        outputs = {split: read(split) for split in HELD_OUT}
        parts = read("run"), read("history"), read("diagnostics")
        return cls(key, plan, code_version(root), *parts, outputs)

    @classmethod
    def of_run(cls, workspace: Workspace, arm: str, seed: int) -> Self:
        return cls.load(workspace.kept / "records" / f"{arm}-{seed}.json")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_versioned(path, FORMAT))

    def save(self, path: Path) -> None:
        write_versioned(path, FORMAT, vars(self))


def code_version(root: Path) -> str:
    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
        return "" if done.returncode else done.stdout.strip()

    commit = git("rev-parse", "--short=12", "HEAD")
    if not commit:
        return f"vidlex {version('vidlex')}, no commit"
    changed = git("status", "--porcelain", "--", "src", "notebooks")
    return f"vidlex {version('vidlex')}, commit {commit}{' with local changes' if changed else ''}"
