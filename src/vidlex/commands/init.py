"""`vidlex init`: a new project from the installed package, or a new study in a project."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

from vidlex.core.errors import VidlexError, some
from vidlex.core.files import write_text
from vidlex.data.documents import read_text
from vidlex.pipeline.study import link_pipeline, parse_yaml, require_plain_name, study_name
from vidlex.pipeline.workspace import Workspace

_README = """# A vidlex study

`dvc repro` runs the toy study, and writes `reports/toy/`. It needs vidlex and Java; `make study`
builds an environment with both first. `make study STUDY=own` studies your own videos.

See [the pipeline](docs/pipeline.md) and [your own data](docs/data.md).
"""


def init(folder: str | Path = ".", study: str | None = None, like: str = "own") -> Path:
    """Lay out a project, and return the folder in which to run `dvc repro`.

    With `study`, make that study ready to run, in a new project or in the one that `folder` holds.
    If it has no file yet, it gets a copy of the study `like`. No existing file is changed.
    """
    folder = Path(folder).expanduser()
    if not (study and (folder / "dvc.yaml").exists()):
        _lay_out(folder)
    if not study:
        return folder
    with chdir(folder):
        return _add_study(study, like)


def _add_study(name: str, like: str) -> Path:
    try:
        require_plain_name(name)
    except ValueError as error:
        raise VidlexError(f"A study's name: {error}.") from None
    workspace = Workspace(name)
    if not _exists(workspace):
        model = Workspace(like)
        if not _exists(model):
            raise VidlexError(f"There is no study called {like} to copy.")
        text = _as_private(read_text(model.file))
        text = re.sub(r"(?m)^name:.*", f"name: {name}", text)
        text = re.sub(r"(?m)^root:.*", "root: ../..", text)
        text = text.replace("folder: own}", f"folder: {name}}}")
        write_text(workspace.kept / "params.yaml", text)
    parse_yaml(read_text(workspace.file), workspace.file)
    link_pipeline(workspace)
    return workspace.file.parent


def _exists(workspace: Workspace) -> bool:
    with chdir(workspace.root):
        return workspace.file.parent == workspace.kept or workspace.name == study_name()


def _as_private(study: str) -> str:
    """Whether results may be published is for each user to say."""
    return re.sub(r"(?m)^public:.*\n", "", study)


def _lay_out(folder: Path) -> None:
    """The project gets a copy of the package in src/, so that its results keep their code."""
    package = Path(__file__).parents[1]
    template = package.parents[1] if package.parent.name == "src" else package / "template"
    build = tomllib.loads((template / "pyproject.toml").read_text(encoding="utf-8"))
    names = build["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    sources = {name: template / name for name in names} | {"src/vidlex": package}
    if taken := [
        name for name in (*sources, "README.md", ".dvc") if os.path.lexists(folder / name)
    ]:
        raise VidlexError(f"{folder} already has {some(taken)}. Choose another folder.")
    if not shutil.which("git"):
        raise VidlexError("A study needs git, which is not on the path.")

    unwanted = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", "template")
    try:
        write_text(folder / "README.md", _README)
        for name, source in sources.items():
            if source.is_dir():
                shutil.copytree(source, folder / name, ignore=unwanted)
            else:
                text = source.read_text(encoding="utf-8")
                write_text(folder / name, _as_private(text) if "params.yaml" in name else text)
    except OSError as error:
        raise VidlexError(f"Cannot lay out a study in {folder}: {error}") from None

    dvc = sys.executable, "-m", "dvc"
    _run(folder, "git", "init")
    _run(folder, *dvc, "init")
    for setting in ("core.analytics", "core.check_update"):
        _run(folder, *dvc, "config", setting, "false")


def _run(folder: Path, *command: str) -> None:
    quiet = os.environ | {"DVC_NO_ANALYTICS": "1"}
    done = subprocess.run(command, cwd=folder, env=quiet, capture_output=True, text=True)
    if done.returncode:
        raise VidlexError(f"`{' '.join(command)}` failed in {folder}: {done.stderr.strip()}")
