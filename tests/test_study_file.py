"""Reading a study's params.yaml."""

import re
import shutil

import pytest
from small_project import ROOT, shell

from vidlex.core.errors import VidlexError
from vidlex.pipeline.steps import Steps
from vidlex.pipeline.study import load_study
from vidlex.pipeline.workspace import Workspace

TEXT = (ROOT / "params.yaml").read_text()
STUDIES = ["toy", *sorted(path.parent.name for path in ROOT.glob("studies/*/params.yaml"))]
OLD_SHAPE = "variants: {rsfd: {both: {}}}\nstudies: {toy: {}}\ngrids: {toy: {}}\nrun: {}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load the toy study's file with one change."""
    (tmp_path / "notebooks").symlink_to(ROOT / "notebooks")
    monkeypatch.chdir(tmp_path)

    def changed(old, new):
        assert old in TEXT
        (tmp_path / "params.yaml").write_text(TEXT.replace(old, new, 1), newline="")
        study = load_study(Workspace("toy"))
        Steps(study, tmp_path).all()
        return study

    return changed


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_is_short_and_sound(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    workspace = Workspace(name)
    text, study = workspace.file.read_text(), load_study(workspace)
    assert len(text.splitlines()) < 150
    assert not re.search(r"\[ *\]", text)
    runs = [step for step in Steps(study, ROOT).all() if step.startswith("train/")]
    assert len(runs) == len(study.arms) * len(study.seeds)


def test_a_variant_changes_only_what_it_names(load):
    arms = load("window: 3}", "window: 3}, training: {learning_rate: 1e-3}").defined
    changed, usual = arms["rsfd/both_w3"], arms["rsfd/both"]
    assert (changed.training.learning_rate, changed.model.window) == (0.001, 3)
    assert changed.training.epochs == usual.training.epochs
    assert changed.model.width == usual.model.width


def test_a_file_that_windows_saved_is_the_same_study(load):
    assert load(TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")) == load("", "")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("window: 3", "windw: 3", r"rsfd with its variant both_w3: model\.windw: unknown key"),
        ("window: 3", "window: 4", "both_w3: model: window must be odd"),
        ("fad: false", "fad: 'false'", r"model\.fad: Input should be a valid boolean"),
        ("min_count: 1", "min_count: 1.5", r"text\.min_count: .*integer, not 1\.5"),
        ("extractor: scene", "extractor: scenery", r"features\.scene: extractor must be"),
        ("extractor: scene", "extractor: text", "scene holds the captions themselves"),
        ("[scene, blobs]", "[scene, blob]", "features has no 'blob'"),
        ("- rsfd/baseline", "- rsfd/basline", "has no 'rsfd/basline'"),
        ("  hgr:", "  hgr2:", "no method called 'hgr2'"),
        ("start_from: both", "start_from: other", "has no 'other'"),
        ("start_from: both", "start_from: both\n        model: {width: 32}", "and not width"),
        ("  - rsfd/both\n", "", "lists rsfd/both_scst, so it needs rsfd/both too"),
        ("seeds: [1, 2]", "seeds: [1, 1]", "none twice"),
        ("encoder: hashed, ", "", r"preparations\.targets\.encoder: Field required"),
        ("graphs: {", "graph: {", "no method here uses graph"),
        ("graph: false", "frozen: true", "frozen needs the appearance features"),
        ("  - hgr/full\n  - hgr/vse\n", "", "pages lists retrieval"),
        ("pages: [data", "pages: [date", "pages lists date"),
        ("rival: hgr/vse", "rival: rsfd/both", "the rival must be one of hgr/full"),
        ("metric: rsum", "metric: CIDEr", "the metric must be one of rsum"),
        ("  both_w3: {", "  a b: {", "'a b' must be a letter"),
        ("  fad: {", "  dss: {", "duplicate key"),
        ("root: .", "root: ..", r"root must be \.$"),
        ("root: .", "root: .\nextra: 1", "extra: unknown key"),
        pytest.param(TEXT, OLD_SHAPE, '"Upgrading" in CHANGELOG.md', id="the shape of 0.1"),
    ],
)
def test_mistakes_are_refused_by_name(load, old, new, message):
    with pytest.raises(VidlexError, match=message):
        load(old, new)


def test_dvc_itself_points_a_file_of_the_old_shape_to_the_upgrade_steps(tmp_path):
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    (tmp_path / "params.yaml").write_text(OLD_SHAPE)
    shell(tmp_path, "dvc", "init", "--no-scm")
    assert "Upgrading in CHANGELOG.md" in shell(tmp_path, "dvc", "repro", check=False)
