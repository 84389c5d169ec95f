"""Finding the project that a command runs in, and its own copy of the code."""

import os
import sys
from pathlib import Path

from vidlex.core.errors import VidlexError
from vidlex.core.files import SOURCES


def project_root() -> Path:
    """The current folder or the nearest above it that holds the notebooks and a study."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "params.yaml").is_file() and (folder / "notebooks").is_dir():
            return folder
    raise VidlexError(f"Neither {Path.cwd()} nor a folder above it has params.yaml and notebooks/.")


def importing_from(sources: Path = SOURCES) -> dict[str, str]:
    """The environment of a new process that imports vidlex from there."""
    paths = filter(None, [str(sources), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def use_project_code() -> None:
    """Start this command again on the project's src/, if it was installed from elsewhere.

    A copied project, one from `vidlex init` and that of `dvc exp run --temp` each have their own.
    """
    sources = project_root() / "src"
    if (sources / "vidlex").is_dir() and sources.resolve() != SOURCES.resolve():
        command = [sys.executable, "-P", "-c", "from vidlex.cli import main; main()", *sys.argv[1:]]
        os.execve(sys.executable, command, importing_from(sources))
