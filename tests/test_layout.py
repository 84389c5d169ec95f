"""What keeps the project easy to extend. import-linter holds its layers."""

import re
import sys
from pathlib import Path

import jupytext
import pytest
from jupytext import TextFileContentsManager
from small_project import ROOT, shell

PACKAGE = ROOT / "src/vidlex"
METHODS = sorted(path.parent.name for path in PACKAGE.glob("models/*/method.py"))


def test_the_pipeline_is_short_and_lists_no_code():
    text = (ROOT / "dvc.yaml").read_text()
    assert len(text.splitlines()) < 150
    assert not re.findall(r"src/|\.py\b|\.ipynb", text)


def test_shared_code_names_no_method():
    names = "|".join(name for name in METHODS if name != "best")  # which is also a plain word
    naming = re.compile(rf"""["'.](?:{names})\b|["']best/|models\.best""")
    shared = [path for path in PACKAGE.rglob("*.py") if not set(path.parts[-3:-1]) & {*METHODS}]
    assert len(shared) > 100
    assert [
        (path.name, *found) for path in shared if (found := naming.findall(path.read_text()))
    ] == []


def test_models_training_and_decoding_import_on_a_bare_gpu_node():
    parts = "model", "objective"
    files = [path for part in parts for path in PACKAGE.glob(f"models/*/{part}.py")]
    files += [*PACKAGE.glob("training/[!_]*.py"), *PACKAGE.glob("decoding/[!_]*.py")]
    modules = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in files]
    absent = "av spacy pydantic pandas matplotlib transformers h5py PIL ruamel typer py3langid"
    script = (
        f"import sys; sys.modules |= dict.fromkeys({absent.split()}); import {', '.join(modules)}"
    )
    assert shell(ROOT, sys.executable, "-c", script) == ""


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").rglob("*.py")), ids=lambda p: p.stem)
def test_running_and_saving_in_jupyterlab_leaves_a_notebook_unchanged(tmp_path, path):
    (tmp_path / "pyproject.toml").write_bytes((ROOT / "pyproject.toml").read_bytes())
    Path(tmp_path, path.name).write_bytes(path.read_bytes())
    lab = TextFileContentsManager(root_dir=str(tmp_path))
    lab.notary.db_file, lab.notary.secret = ":memory:", b"test"
    model = lab.get(path.name, type="notebook")
    model["content"].metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    for cell in model["content"].cells:
        if cell.cell_type == "code":
            cell.execution_count, cell.metadata.scrolled = 1, True
    lab.save(model, path.name)
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()
    assert sum("parameters" in c.metadata.get("tags", ()) for c in jupytext.read(path).cells) == 1
