"""Runs that earlier releases stored.

Those in stored/runs have format 1. Version 0.1.0 trained them, and wrote each expected.json from
the same videos and calls as here.
"""

import json
import shutil
from pathlib import Path

import pytest

import vidlex
from vidlex.data.source import ToyConfig
from vidlex.data.toy.generate import generate
from vidlex.models.registry import find_method

RUNS = Path(__file__).parent / "stored/runs"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    generate(folder, ToyConfig(6, 1, 2), seed=3)
    (folder / "events.json").write_text("[[0, 0.5], [0.5, 1]]")
    return folder


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("VIDLEX_CACHE", str(folder / "cache"))


def expected(name):
    return json.loads((RUNS / name / "expected.json").read_bytes())


@pytest.mark.parametrize("name", ["rsfd_both", "hmn_full", "hmn_transformer", "best_consensus"])
def test_a_captioner_says_what_it_said(name):
    assert vidlex.caption("videos", model=RUNS / name) == expected(name)


@pytest.mark.parametrize("name", ["vltint_full", "vltint_mart"])
def test_a_paragraph_model_writes_what_it_wrote(name):
    videos = sorted(Path("videos").iterdir())
    found = [vidlex.describe(video, model=RUNS / name, events="events.json") for video in videos]
    assert found == expected(name)


def test_a_retrieval_model_scores_as_it_did():
    found = vidlex.search("a red circle moves left", "videos", model=RUNS / "hgr_full")
    assert found == [pytest.approx(result, abs=5e-3) for result in expected("hgr_full")]


def test_a_run_opens_after_a_setting_is_removed_and_migrates_only_once(tmp_path, monkeypatch):
    run = shutil.copytree(RUNS / "rsfd_both", tmp_path / "run")
    stored = json.loads((run / "run.json").read_bytes())
    stored["model"]["half_window"] = stored["model"].pop("window") // 2
    (run / "run.json").write_text(json.dumps(stored))
    with pytest.raises(vidlex.VidlexError, match="half_window, which rsfd no longer has"):
        vidlex.load(run)

    def widen(settings):
        settings["window"] = 2 * settings.pop("half_window") + 1
        return settings

    monkeypatch.setattr(type(find_method("rsfd")), "migrations", (widen,))
    vidlex.load(run).save(tmp_path / "again")
    assert vidlex.load(tmp_path / "again").settings["model"]["window"] == 5
    assert vidlex.caption("videos", model=run) == expected("rsfd_both")

    monkeypatch.setattr(type(find_method("rsfd")), "migrations", ())
    with pytest.raises(vidlex.VidlexError, match="a later version of rsfd"):
        vidlex.load(tmp_path / "again")
