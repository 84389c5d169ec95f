"""An executed report notebook as two self-contained HTML files: one to commit, and one in full."""

import copy
from pathlib import Path
from typing import Any

import jupytext
from nbconvert.exporters.html import HTMLExporter

from vidlex.core.files import write_text
from vidlex.report.html import document


def export_page(executed: Path, folder: Path, name: str) -> None:
    """Write the page into its study's `folder`, and its twin into full/."""
    notebook = jupytext.read(executed)
    exporter = HTMLExporter(template_name="basic", exclude_input=True, exclude_output_prompt=True)
    for public, path in ((True, folder), (False, folder / "full")):
        body, _ = exporter.from_notebook_node(_for_readers(notebook, public))
        write_text(path / f"{name}.html", document(body, f"vidlex {folder.name}", name))


def _for_readers(notebook: Any, public: bool) -> Any:
    """Keep the prose and the page's blocks. The opening cell is about the notebook itself."""
    notebook = copy.deepcopy(notebook)
    notebook.cells = notebook.cells[1:]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"block{number}"
        if cell.cell_type == "code":
            cell.outputs = [
                output for output in cell.outputs if "text/html" in output.get("data", ())
            ]
            for output in cell.outputs:
                html = output.data["text/html"]
                stand_in = output.metadata.pop("text/html", {}).get("public", html)
                output.data = {"text/html": stand_in if public else html}
    return notebook
