"""The one way in which a stage runs: validate params.yaml, then execute a notebook."""

import logging
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from vidlex.core.errors import VidlexError
from vidlex.core.files import file_digest, fingerprint, write_text
from vidlex.pipeline.workspace import IN_PIPELINE, Workspace


class ProjectKernel(AsyncKernelManager):
    """This interpreter, whatever kernels the user has installed, on sockets that need no port."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        if os.name == "posix":
            self._sockets = TemporaryDirectory()
            self.transport, self.ip = "ipc", f"{self._sockets.name}/kernel"

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # `dvc exp run` may work in a copy of the project, whose code must win over the original's.
        paths = [str(Path.cwd() / "src"), os.environ.get("PYTHONPATH")]
        extra = {IN_PIPELINE: "1", "PYTHONPATH": os.pathsep.join(filter(None, paths))}
        extra["PYTHONWARNINGS"] = "ignore:IProgress not found"  # logs need no progress widgets
        await super().start_kernel(**options, env=os.environ | extra)


def run_notebook(notebook: Path, parameters: Mapping[str, Any]) -> Path:
    """Execute a notebook for `parameters["study"]`, and return the executed copy's path."""
    workspace = Workspace(parameters["study"])
    _check_params(workspace)
    _check_data_link(workspace, notebook)
    if not notebook.is_file():
        raise VidlexError(f"{notebook} does not exist.")
    source = jupytext.read(notebook)
    source.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    _check_names(notebook, source, parameters)

    suffix = "".join(f"-{value}" for name, value in parameters.items() if name != "study")
    executed = workspace.root / "runs" / workspace.name / "notebooks"
    executed = Path(os.path.relpath(executed / f"{notebook.stem}{suffix}.ipynb"))
    executed.parent.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        papermill.execute_notebook(
            source,
            executed,
            dict(parameters),
            cwd=workspace.root,
            progress_bar=False,
            request_save_on_cell_execute=False,
            log_output=True,
            stdout_file=sys.stdout,
            stderr_file=sys.stderr,
            kernel_manager_class=ProjectKernel,
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
        cause = error.evalue if error.ename == VidlexError.__name__ else trace
        raise VidlexError(f"{cause}\n{notebook} failed; its output is in {executed}") from None
    except DeadKernelError:
        raise VidlexError(
            f"The kernel of {notebook} died, perhaps out of memory; its output is in {executed}"
        ) from None
    cells = jupytext.read(executed).cells
    if any(cell.cell_type == "code" and cell.source and not cell.execution_count for cell in cells):
        raise VidlexError(f"{notebook} exited before its last cell; its output is in {executed}")
    return executed


def _check_params(workspace: Workspace) -> None:
    """The full check imports torch, so its success is remembered for the stages that follow."""
    package = Path(__file__).parents[1]
    files = [workspace.root / "params.yaml", *sorted(package.rglob("*.py"))]
    passed = workspace.cache / "checked" / fingerprint([file_digest(file) for file in files])
    if not passed.exists():
        workspace.params.check()
        write_text(passed, "")


def _check_names(notebook: Path, source: Any, parameters: Mapping[str, Any]) -> None:
    """papermill only warns of a parameter that the notebook does not declare."""
    cells = [cell.source for cell in source.cells if "parameters" in cell.metadata.get("tags", ())]
    declared = re.findall(r"^(\w+) *[=:]", "\n".join(cells), re.MULTILINE)
    if unknown := parameters.keys() - declared:
        raise VidlexError(f"{notebook} has no parameter {', '.join(sorted(unknown))}.")


def _check_data_link(workspace: Workspace, notebook: Path) -> None:
    """DVC watches the data through a link, and cannot see VIDLEX_DATA change."""
    link = workspace.root / "runs" / workspace.name / "raw"
    moved = link.is_symlink() and link.resolve() != workspace.data_folder()
    if moved and os.environ.get("VIDLEX_DATA") and not notebook.stem.endswith("_source"):
        raise VidlexError(
            f"The {workspace.name} study was built from {link.resolve()}, and VIDLEX_DATA gives "
            f"{workspace.data_folder()}. To switch, run `dvc repro -f source@{workspace.name}`."
        )
