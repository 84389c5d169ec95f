import pytest
from small_project import ROOT, read_yaml, shell
from support import cli

import vidlex


def test_a_new_study_runs_its_first_stages(tmp_path):
    study = tmp_path / "my study"
    (study / "data").mkdir(parents=True)
    assert cli("init", study).returncode == 0
    assert (study / "environment.yml").read_bytes() == (ROOT / "environment.yml").read_bytes()
    assert shell(study, "dvc", "config", "core.analytics").strip() == "false"

    params = study / "params.yaml"
    params.write_text(params.read_text().replace("videos: 640", "videos: 30"))
    shell(study, "dvc", "repro", "vocabulary")
    assert (study / "runs/toy/vocabulary.json").exists()
    untracked = shell(study, "git", "status", "--short")
    assert "dvc.yaml" in untracked
    assert "runs" not in untracked
    assert not [path for path in study.rglob("params.yaml") if "\npublic:" in path.read_text()]


def test_a_study_is_added_once_and_is_private(tmp_path):
    project = vidlex.init(tmp_path / "project")
    folder = vidlex.init(project, "pets", like="uca")
    assert (folder / "dvc.yaml").resolve() == project / "dvc.yaml"
    settings = read_yaml(folder / "params.yaml")
    assert (settings["name"], settings.get("public")) == ("pets", None)
    assert settings["arms"] == read_yaml(ROOT / "studies/uca/params.yaml")["arms"]

    assert vidlex.init(project, "pets") == folder
    assert read_yaml(folder / "params.yaml") == settings
    assert read_yaml(vidlex.init(project, "cats") / "params.yaml")["data"]["folder"] == "cats"
    with pytest.raises(vidlex.VidlexError, match="must be a letter"):
        vidlex.init(project, "../outside")


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(vidlex.VidlexError, match=r"already has params\.yaml"):
        vidlex.init(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("params.yaml", "mine")
    ]
    with pytest.raises(vidlex.VidlexError, match="Cannot lay out a study"):
        vidlex.init(tmp_path / "params.yaml")
