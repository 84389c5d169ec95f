"""`vidlex init`: a new study's folder, from the installed package."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from vidlex.core.errors import VidlexError, some
from vidlex.core.files import write_text

_README = """# A vidlex study

`dvc repro` runs the grid that the last line of params.yaml names, and writes `reports/`. It needs
vidlex and Java; `make study` builds an environment with both first.

See [the pipeline](docs/pipeline.md) and [your own data](docs/data.md).
"""


def init(folder: str | Path) -> Path:
    """Lay out a study that `dvc repro` can run. No file that is already there is changed.

    It gets a copy of the package in src/, since DVC tracks the code that shapes each result.
    """
    folder, package = Path(folder).expanduser(), Path(__file__).parents[1]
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
                shutil.copyfile(source, folder / name)
    except OSError as error:
        raise VidlexError(f"Cannot lay out a study in {folder}: {error}") from None

    dvc = sys.executable, "-m", "dvc"
    _run(folder, "git", "init")
    _run(folder, *dvc, "init")
    for setting in ("core.analytics", "core.check_update"):
        _run(folder, *dvc, "config", setting, "false")
    return folder


def _run(folder: Path, *command: str) -> None:
    quiet = os.environ | {"DVC_NO_ANALYTICS": "1"}
    done = subprocess.run(command, cwd=folder, env=quiet, capture_output=True, text=True)
    if done.returncode:
        raise VidlexError(f"`{' '.join(command)}` failed in {folder}: {done.stderr.strip()}")
