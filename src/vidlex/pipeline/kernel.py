"""Executing one notebook with papermill."""

import logging
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import jupytext
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from vidlex.core.errors import VidlexError
from vidlex.pipeline.notebook_code import parameters as declared_parameters
from vidlex.pipeline.project import importing_from
from vidlex.pipeline.workspace import STEP_KEY

# By default torch's threads wait for each other by spinning. That saves a tenth on an idle machine,
# and makes training over ten times slower as soon as another program wants a core.
_BRIEF_SPINNING = {"GOMP_SPINCOUNT": "1000"}


class ProjectKernel(AsyncKernelManager):
    """This interpreter, whatever kernels the user has installed, on sockets that need no port."""

    variables: ClassVar[dict[str, str]] = {}  # added to its environment

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        if os.name == "posix":
            self._sockets = TemporaryDirectory()
            self.transport, self.ip = "ipc", f"{self._sockets.name}/kernel"

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        environment = _BRIEF_SPINNING | importing_from() | self.variables
        await super().start_kernel(**options | {"env": environment})


def execute(
    notebook: Path, parameters: Mapping[str, Any], executed: Path, root: Path, key: str
) -> None:
    """Execute a notebook in the project's `root`, and leave a copy with outputs at `executed`."""

    class Kernel(ProjectKernel):
        variables: ClassVar = {
            STEP_KEY: key,
            "PYTHONWARNINGS": "ignore:IProgress not found",  # logs need no progress widgets
        }

    source = jupytext.read(root / notebook)
    source.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    # papermill would only warn of a parameter that the notebook does not declare.
    if unknown := parameters.keys() - declared_parameters(root / notebook).keys():
        raise VidlexError(f"{notebook} has no parameter {', '.join(sorted(unknown))}.")

    executed = Path(os.path.relpath(executed))  # papermill takes braces in a path for fields
    executed.parent.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        papermill.execute_notebook(
            source,
            executed,
            dict(parameters),
            cwd=root,
            progress_bar=False,
            request_save_on_cell_execute=False,
            log_output=True,
            stdout_file=sys.stdout,
            stderr_file=sys.stderr,
            kernel_manager_class=Kernel,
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
