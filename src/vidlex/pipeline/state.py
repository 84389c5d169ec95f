"""Which of a study's steps are done, by the plans on disk."""

import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from sysconfig import get_path

from vidlex.core.digests import remembered_digests
from vidlex.core.errors import VidlexError
from vidlex.core.files import SOURCES, file_digest, fingerprint, write_json
from vidlex.pipeline.stage import Plan, plan_file
from vidlex.pipeline.workspace import Workspace


def files_under(path: Path) -> list[Path]:
    """The file, or all that a folder holds, also behind links. Hidden files are left out."""
    if not path.is_dir():
        return [path] if path.exists() else []
    found: list[Path] = []
    seen = set()
    for parent, folders, names in path.walk(follow_symlinks=True):
        if (real := parent.resolve()) in seen:  # a link may lead back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        found += [parent / name for name in names if not name.startswith((".", "~$"))]
    return sorted(file for file in found if file.is_file())


def digests_under(path: Path, cache_folder: Path) -> dict[str, str]:
    """The content of each of `files_under`, by a name that is the same on any machine."""
    files = files_under(path)
    digests = remembered_digests(files, cache_folder)
    return {file.relative_to(path).as_posix(): digests[file] for file in files}


def snapshot(workspace: Workspace) -> str:
    """Quick to take, and different whenever the plans could have changed."""
    watched = [workspace.file, workspace.root / "notebooks", SOURCES / "vidlex"]
    if (raw := workspace.runs / "raw").is_symlink():
        watched.append(raw)
    paths = [Path(get_path("purelib")), *(file for path in watched for file in files_under(path))]
    stamps = [(str(path), (s := path.stat()).st_size, s.st_ctime_ns) for path in paths]
    return fingerprint(stamps, os.environ.get("VIDLEX_DATA"))


class State:
    """A step is done when its stamp, or for a run its record, holds the step's present key."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.root = workspace, workspace.root
        self.plan = cache(self._read_plan)

    def _read_plan(self, step: str) -> Plan:
        if not (path := plan_file(self.workspace, step)).is_file():
            raise VidlexError(
                f"The {self.workspace.name} study has no plan for a step called {step}. Those "
                f"that `vidlex plan --study {self.workspace.name}` has made are in "
                f"runs/{self.workspace.name}/plan."
            )
        plan: Plan = json.loads(path.read_bytes())
        return plan

    def key(self, step: str) -> str:
        """A digest of the step's plan and of the files that it reads from earlier steps."""
        inputs = [self.root / name for name in self.plan(step)["inputs"]]
        return fingerprint(
            self.plan(step), [path.exists() and file_digest(path) for path in inputs]
        )

    def stamp(self, step: str) -> Path:
        return self.workspace.runs / "done" / f"{step}.json"

    def _stamp_content(self, step: str) -> dict[str, str]:
        products = [self.root / name for name in self.plan(step)["products"]]
        digests = [digests_under(product, self.workspace.cache) for product in products]
        return {"key": self.key(step), "products": fingerprint(digests)}

    def mark(self, step: str) -> None:
        write_json(self.stamp(step), self._stamp_content(step))

    def has_products(self, step: str) -> bool:
        """Whether what the step wrote is up to date, and still here as it was written."""
        return _read(self.stamp(step)) == self._stamp_content(step)

    def is_done(self, step: str) -> bool:
        if record := self.plan(step)["record"]:
            return _read(self.root / record).get("key") == self.key(step)
        return self.has_products(step)

    def earlier(self, step: str) -> Iterator[str]:
        """Every step that must be done before this one, the earliest first."""
        seen = set()

        def visit(name: str) -> Iterator[str]:
            for other in self.plan(name)["after"]:
                if other not in seen:
                    seen.add(other)
                    yield from visit(other)
                    yield other

        return visit(step)


def _read(path: Path) -> dict[str, str]:
    try:
        fields: dict[str, str] = json.loads(path.read_bytes())
    except OSError, ValueError:
        return {}
    return fields
