import ast
from pathlib import Path

import jupytext
import pytest
from conftest import ROOT
from jupytext import TextFileContentsManager
from ruamel.yaml import YAML

from vidlex.core.errors import VidlexError
from vidlex.pipeline.study import load_params

TEXT = (ROOT / "params.yaml").read_text()
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]


def load(tmp_path, old="", new=""):
    assert old in TEXT
    (tmp_path / "params.yaml").write_text(TEXT.replace(old, new, 1))
    params = load_params(tmp_path / "params.yaml")
    params.check()
    return params


def test_a_variant_changes_only_what_it_names(tmp_path):
    params = load(tmp_path, "window: 3}", "window: 3}, training: {learning_rate: 1e-3}")
    changed, usual = (params.experiment("toy", "rsfd", name) for name in ("both_w3", "both"))
    assert (changed.training.learning_rate, changed.model.window) == (0.001, 3)
    assert (changed.training.epochs, changed.model.width) == (
        usual.training.epochs,
        usual.model.width,
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("window: 3", "windw: 3", r"variants\.rsfd\.both_w3: model\.windw: unknown key"),
        ("window: 3", "window: 4", "both_w3: model: window must be odd"),
        ("fad: false", "fad: 'false'", r"model\.fad: Input should be a valid boolean"),
        ("min_count: 1", "min_count: 1.5", r"studies\.toy\.text\.min_count: .*integer, not 1\.5"),
        ("extractor: scene", "extractor: scenery", r"features\.scene\.extractor"),
        ("extractor: scene", "extractor: text", "scene holds the captions themselves"),
        ("[scene, blobs]", "[scene, blob]", "features has no 'blob'"),
        ("rsfd: [baseline,", "rsfd: [basline,", "variants.rsfd has no 'basline'"),
        ("{rsfd: [both]", "{rsfd: [other]", "self_critical lists other"),
        ("seeds: [1, 2]", "seeds: [1, 1]", "none twice"),
        ("targets: hashed", "targets: null", "must name an encoder for hmn"),
        ("roles: roles.jsonl", "roles: null", "roles must be spacy"),
        ("hgr: [full, vse]", "hgr: [frozen]", "frozen needs the appearance features"),
        ("hgr: [full, vse]", "hgr: []", "pages lists retrieval"),
        ("    fad: {", "    a b: {", "'a b' must be a letter"),
        ("    fad: {", "    dss: {", "duplicate key"),
        ("run: *toy", "run: *toy\nextra: 1", "extra: unknown key"),
    ],
)
def test_mistakes_are_refused_by_name(tmp_path, old, new, message):
    with pytest.raises(VidlexError, match=message):
        load(tmp_path, old, new)


def imported_by(path, found):
    """The modules that shape a stage's outputs: not display, messages, or where files go."""
    neutral = ("report", "errors", "files", "progress", "study.workspace", "study.params")
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("vidlex"):
            for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names)):
                stem = ROOT / "src" / name.replace(".", "/")
                file = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
                wanted = not name.removeprefix("vidlex.").startswith(neutral) and name.count(".")
                if wanted and file.exists() and "import" in file.read_text() and file not in found:
                    found.add(file)
                    imported_by(file, found)
    return found


@pytest.mark.parametrize("name", [name for name in STAGES if name not in ("summary", "report")])
def test_a_stage_depends_on_the_code_that_it_imports_and_on_no_plots(name):
    stage = STAGES[name].get("do", STAGES[name])
    notebook = stage["cmd"].split()[2]
    deps = [ROOT / dep for dep in stage["deps"]]
    files = imported_by(ROOT / notebook, {ROOT / notebook})
    assert [str(f) for f in files if not any(f.is_relative_to(dep) for dep in deps)] == []
    assert not any((ROOT / "src/vidlex/report/figures.py").is_relative_to(dep) for dep in deps)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.py")), ids=lambda p: p.stem)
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
