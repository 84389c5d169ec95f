"""The part of a notebook that can change a result: not its prose, outputs or figure cells."""

import ast
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import jupytext

from vidlex.core.code import Code, analyse, code_of

FIGURE = "figure"  # the tag of a cell that only shows something


def notebook_code(path: Path, given: Iterable[str], modules: Iterable[str] = ()) -> Code:
    """The notebook's cells and all that they and `modules` import.

    The defaults of the `given` parameters do not count, since the pipeline replaces them.
    """
    defaults = {name: value for name, value in parameters(path).items() if name not in given}
    cells = [cell.source for cell in _code_cells(path) if not _tags(cell) & {FIGURE, "parameters"}]
    # A magic command is no Python, so it counts as the text that it is.
    source = re.sub(r"(?m)^( *)([%!]+\w.*)", lambda m: f"{m[1]}_ = {m[2]!r}", "\n".join(cells))
    digest, imported = analyse(f"{source}\n_ = {defaults!r}", path.name)
    code = code_of([*imported, *modules])
    return {"files": {"notebook": digest} | code["files"], "packages": code["packages"]}


def parameters(path: Path) -> dict[str, Any]:
    """The literals in the cell that is tagged `parameters`."""
    cells = [cell.source for cell in _code_cells(path) if "parameters" in _tags(cell)]
    return {
        ast.unparse(statement.targets[0]): ast.literal_eval(statement.value)
        for statement in ast.parse("\n".join(cells)).body
        if isinstance(statement, ast.Assign)
    }


def _tags(cell: Any) -> set[str]:
    return set(cell.metadata.get("tags", ()))


def _code_cells(path: Path) -> list[Any]:
    return _parsed(path.read_text(encoding="utf-8"), path.suffix)


@cache
def _parsed(text: str, suffix: str) -> list[Any]:
    cells = jupytext.reads(text, "py:percent" if suffix == ".py" else suffix).cells
    return [cell for cell in cells if cell.cell_type == "code"]
