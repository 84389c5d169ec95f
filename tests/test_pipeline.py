"""`dvc repro` in a copy of the project, on a small folder that it takes for real data."""

import base64
import json
import re
import shutil
from pathlib import Path

import jupytext
import nbclient
import pandas as pd
import pytest
from small_project import ARMS, ENV, PAGES, commit, copy_of, dvc, shell, stages_run, study_file
from support import cli

import vidlex
from vidlex.core.corpus import Corpus
from vidlex.pipeline.kernel import ProjectKernel, execute
from vidlex.text.paragraphs import references


@pytest.fixture
def copy(project, tmp_path):
    return copy_of(project, tmp_path)


def addable(project):
    return shell(project, "git", "ls-files", "--others", "--exclude-standard").splitlines()


def readable(path):
    """A file's text, with that of the downloads inside it."""
    text = path.read_text()
    downloads = re.findall(r"data:text/[\w-]+;base64,([^\"]*)", text)
    return text + "".join(base64.b64decode(download).decode() for download in downloads)


def test_a_second_run_only_plans_and_dvc_shows_results(project, monkeypatch):
    assert stages_run(dvc(project, "repro")) == ["plan"]
    monkeypatch.chdir(project)
    table = vidlex.results("own").query("variant == 'both' and split == 'test'")
    [cider] = table.query("metric == 'CIDEr'")["value"]
    rows = dvc(project, "metrics", "show").splitlines()
    assert [f"{cider:.1f}"] == [row.split()[1] for row in rows if "rsfd-both.json" in row]
    shown = dvc(project, "plots", "show", "--json", "../../runs/own/scores/curves.csv")
    plots = json.loads(shown)["data"]
    [[curves]] = [plot for name, plot in plots.items() if name.endswith("own/scores/curves.csv")]
    assert {point["variant"] for point in curves["content"]["data"]["values"]} >= {"hmn/full_scst"}


def test_a_run_opens_in_python(project):
    run = vidlex.load(project / "runs/own/models/rsfd/both-1")
    assert run.settings["model"]["window"] == run.model.config.window == 5
    assert run.settings["training"]["seed"] == 1
    assert [epoch["epoch"] for epoch in run.history] == [1, 2, 3, 4, 5, 6]
    assert set(run.outputs["val"][0]["caption"].split()) <= set(run.vocabulary.words)


def test_git_would_add_nothing_that_a_private_study_wrote(project):
    written = [name for name in addable(project) if not name.startswith(("src/", "notebooks/"))]
    assert [name for name in written if "/" in name and not name.startswith(".dvc/")] == [
        "studies/own/dvc.lock",
        "studies/own/dvc.yaml",
        "studies/own/params.yaml",
    ]
    lock = (project / "studies/own/dvc.lock").read_text()
    assert "toy000" not in lock
    assert str(project.parent) not in lock


def test_a_public_study_shows_no_frames_no_captions_and_no_paths(copy, project):
    with study_file(copy) as study:
        study["public"] = True
    dvc(copy, "repro", "plan")
    listed = addable(copy)
    assert {f"reports/own/{page}.html" for page in ("index", *PAGES)} <= set(listed)
    assert {"reports/index.html", "studies/own/records/rsfd/both-1.json"} <= set(listed)
    assert not [name for name in listed if name.startswith(("runs", "data", "reports/own/full"))]
    for name in listed:
        if name.startswith(("reports", "studies")) and not name.endswith((".png", ".npz")):
            text = readable(copy / name)
            assert not re.search(r"[\w>] secret\d|image/jpeg", text), name
            assert str(project.parent) not in text, name
    for page in ("data", "examples", "retrieval", "paragraphs"):
        full = readable(project / f"reports/own/full/{page}.html")
        assert re.search(r"[\w>] secret\d", full)
        assert "image/jpeg" in full
        assert str(project.parent) not in full
        assert "&lt;script&gt;" in full or page == "retrieval"  # whose queries are plain words
    assert "toy00001.mp4" in readable(project / "reports/own/data.html")


def test_provenance_gives_each_variants_difference_from_the_first(project):
    page = (project / "reports/own/index.html").read_text()
    assert "as beam, except: start_from beam, repeats True, consensus True<" in page


def test_predictions_score_again_to_the_results(project, tmp_path):
    clips = Corpus.load(project / "runs/own/corpus.json").clips("test")
    (tmp_path / "truths.json").write_text(json.dumps({clip.id: clip.captions for clip in clips}))
    predictions = project / "reports/own/predictions/hmn/full.json"
    scores = vidlex.score(predictions, tmp_path / "truths.json")
    assert vidlex.score(predictions, project / "data/raw/own/captions.csv", subset=True) == scores
    table = pd.read_csv(project / "reports/own/results.csv")
    rows = table.query("method == 'hmn' and variant == 'full' and split == 'test'")
    assert rows.set_index("metric")["value"][list(scores)].to_dict() == pytest.approx(
        scores, abs=1e-4
    )


def test_paragraphs_score_again_and_a_retrieval_run_evaluates_to_the_results(project, tmp_path):
    videos = Corpus.load(project / "runs/own/corpus.json").split("test")
    files = []
    for number in range(len(references(videos[0]))):
        files.append(tmp_path / f"{number}.json")
        files[-1].write_text(json.dumps({v.id: references(v)[number] for v in videos}))
    predictions = project / "reports/own/predictions/vltint/full.json"
    done = cli("evaluate", "runs/own/models/hgr/full-1", "own", "--json", cwd=project, env=ENV)
    found = {"vltint": vidlex.score(predictions, *files, paragraph=True)}
    table = pd.read_csv(project / "reports/own/results.csv").query("split == 'test'")
    for method, scores in (found | {"hgr": json.loads(done.stdout)}).items():
        rows = table[table["method"] == method].set_index("metric")["value"]
        assert len(scores) > 5
        assert rows[list(scores)].to_dict() == pytest.approx(scores, abs=1e-4, nan_ok=True)


def test_a_packaged_captioner_says_what_its_run_said_and_holds_no_caption(project):
    package = project / "runs/own/packages/beam"
    said = json.loads((project / "runs/own/models/best/beam-1/test.json").read_bytes())
    videos = [project / f"data/raw/own/videos/{item['image_id']}.mp4" for item in said]
    found = vidlex.caption(*videos, model=package)
    assert [item["caption"] for item in found] == [item["caption"] for item in said]
    assert not [path for path in package.iterdir() if re.search(rb"secret\d", path.read_bytes())]
    table = pd.read_csv(project / "reports/own/results.csv")
    [cider] = table.query("variant == 'beam' and split == 'test' and metric == 'CIDEr'")["value"]
    assert f"| {cider:.1f} |" in (package / "README.md").read_text()


def test_held_out_captions_change_no_model(project, copy):
    video = Corpus.load(copy / "runs/own/corpus.json").split("test")[0]
    captions = copy / "data/raw/own/captions.csv"
    captions.write_text(captions.read_text().replace(f"{video.id};", f"{video.id};zebra zebra "))
    assert "train@rsfd/both-1" in stages_run(dvc(copy, "repro", "train@rsfd/both-1"))
    assert "zebra" in (copy / "runs/own/corpus.json").read_text()
    for name in ("model.safetensors", "test.json", "vocabulary.json"):
        path = f"runs/own/models/rsfd/both-1/{name}"
        assert (copy / path).read_bytes() == (project / path).read_bytes()


def test_a_fresh_clone_trains_only_what_is_missing(project, copy, tmp_path):
    with study_file(copy) as study:
        study |= {"public": True, "pages": ["hmn"], "arms": ARMS[:4]}
    dvc(copy, "repro", "plan")
    (copy / "studies/own/records/rsfd/both-1.json").unlink()
    commit(copy)
    shell(tmp_path, "git", "clone", copy, "clone")
    ran = stages_run(dvc(tmp_path / "clone", "repro", VIDLEX_DATA=str(copy / "data/raw")))
    assert [stage for stage in ran if stage.startswith("train")] == ["train@rsfd/both-1"]
    reports = tmp_path / "clone/reports"
    rows = (reports / "own/results.csv").read_text().splitlines()
    dropped = ("best,", "hgr,", "vltint,", "baseline,chance,")
    before = (project / "reports/own/results.csv").read_text().splitlines()
    assert rows == [
        row for row in before if not row.startswith(dropped) and "_paragraph," not in row
    ]
    assert "needs its weights" in (reports / "own/hmn.html").read_text()
    assert "Out of date" not in (reports / "index.html").read_text()

    with study_file(tmp_path / "clone") as study:
        study["methods"]["hmn"]["model"]["width"] = 32
    shell(tmp_path / "clone", "dvc", "repro", "plan")  # of another study
    assert "Out of date: the code or settings of the own" in (reports / "index.html").read_text()


def test_an_experiment_changes_the_study_that_it_runs_or_is_refused(copy):
    commit(copy)
    change, stage = "methods.rsfd.variants.both.model.window=3", "train@rsfd/both-1"
    dvc(copy, "exp", "run", "-S", change, stage)
    assert vidlex.load(copy / "runs/own/models/rsfd/both-1").settings["model"]["window"] == 3

    shell(copy, "git", "checkout", ".")
    from_the_root = "dvc", "exp", "run", "-S", change, f"studies/own/dvc.yaml:{stage}"
    assert "run `dvc exp run -S ...` in studies/own" in shell(copy, *from_the_root, check=False)


def test_missing_java_or_data_is_said_before_any_work(copy, tmp_path):
    shutil.rmtree(copy / "runs")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/java").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bin/java").chmod(0o755)
    broken = {"PATH": f"{tmp_path / 'bin'}:{ENV['PATH']}"}
    for variables, message in [(broken, "need Java"), ({"VIDLEX_DATA": "x"}, "data is not at")]:
        said = dvc(copy, "repro", check=False, **variables)
        assert message in said
        assert stages_run(said) == ["plan"]


@pytest.mark.parametrize(
    "name",
    ["08_train_rsfd", "reports/index", "explore/caption_your_videos", "explore/search_your_videos"],
)
def test_a_notebook_run_by_hand_changes_no_result(project, name, monkeypatch):
    monkeypatch.setenv("VIDLEX_CACHE", str(project / ".cache"))
    path = project / f"notebooks/{name}.py"
    notebook = jupytext.read(path)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source = cell.source.replace("toy", "own").replace("most = 6", "most = 3")
    files = [file for top in ("runs", "reports", "studies") for file in (project / top).rglob("*")]
    times = [file.stat().st_mtime_ns for file in files]

    class ByHand(ProjectKernel):
        start_kernel = ProjectKernel.__base__.start_kernel

    nbclient.execute(notebook, cwd=path.parent, kernel_manager_class=ByHand)
    assert [file.stat().st_mtime_ns for file in files] == times


@pytest.mark.parametrize(
    ("cell", "parameters", "message"),
    [
        ("1 / 0", {}, "(?s)ZeroDivisionError.*failing.py failed; its output is in out.ipynb"),
        ("import sys; sys.exit(0)\n# %%\nprint()", {}, "failing.py exited before its last cell"),
        ("import os; os._exit(1)", {}, "kernel of failing.py died"),
        ("", {"seed": 1}, "failing.py has no parameter seed"),
    ],
)
def test_a_failure_gives_the_real_error_and_the_notebook(
    tmp_path, monkeypatch, cell, parameters, message
):
    monkeypatch.chdir(tmp_path)
    Path("failing.py").write_text(f'# %% tags=["parameters"]\nstudy = ""\n# %%\n{cell}\n')
    with pytest.raises(vidlex.VidlexError, match=message):
        execute(Path("failing.py"), parameters, Path("out.ipynb"), tmp_path, "key")


@pytest.mark.parametrize(
    "run", ["rsfd/both-1", "hmn/full-1", "hmn/full_scst-1", "best/consensus-1"]
)
def test_a_run_captions_files_from_its_folder_alone(project, tmp_path, run):
    model = shutil.copytree(project / "runs/own/models" / run, tmp_path / "model")
    expected = json.loads((model / "test.json").read_bytes())
    (tmp_path / "videos").mkdir()
    for name in [*(item["image_id"] for item in expected), "toy00001"]:
        shutil.copy(project / f"data/raw/own/videos/{name}.mp4", tmp_path / "videos")
    done = cli("caption", "videos", "--model", "model", "--json", cwd=tmp_path)
    assert done.returncode == 1
    assert "Error: videos/toy00001.mp4: not a readable video" in done.stderr
    wanted = [{"video": f"videos/{i['image_id']}.mp4", "caption": i["caption"]} for i in expected]
    assert json.loads(done.stdout) == wanted

    (model / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(vidlex.VidlexError, match="the run is damaged"):
        vidlex.caption(tmp_path / "videos", model=model)
