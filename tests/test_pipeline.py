"""`dvc repro` in a copy of the project, on a small folder that it takes for real data."""

import base64
import json
import re
import shutil

import jupytext
import nbclient
import pandas as pd
import pytest
from ruamel.yaml import YAML
from small_project import ENV, shell, stale
from support import cli

import vidlex
from vidlex.core.corpus import Corpus
from vidlex.pipeline.results import Results
from vidlex.pipeline.runner import ProjectKernel
from vidlex.pipeline.study import PAGES
from vidlex.text.paragraphs import references


@pytest.fixture
def edit(project):
    """Replace text in a file until the test ends."""
    originals = {}

    def replace(name, old, new):
        text = originals.setdefault(name, (project / name).read_text())
        assert old in text
        (project / name).write_text(text.replace(old, new))

    yield replace
    for name, text in originals.items():
        (project / name).write_text(text)


def readable(path):
    """A file's text, with that of the downloads inside it."""
    text = path.read_text()
    downloads = re.findall(r"data:text/[\w-]+;base64,([^\"]*)", text)
    return text + "".join(base64.b64decode(download).decode() for download in downloads)


def test_a_second_run_does_nothing_and_dvc_shows_results(project):
    assert "Running stage" not in shell(project, "dvc", "repro")
    assert stale(project) == set()
    cider = Results.load(project / "runs/own/scores/results.json").mean(("rsfd", "both"), "CIDEr")
    rows = shell(project, "dvc", "metrics", "show").splitlines()
    assert [f"{cider:.1f}"] == [row.split()[1] for row in rows if "rsfd-both.json" in row]
    plots = json.loads(shell(project, "dvc", "plots", "show", "--json"))["data"]
    [curves] = plots["runs/own/scores/curves.csv"]
    assert {point["variant"] for point in curves["content"]["data"]["values"]} >= {"hmn full_scst"}
    assert '"rsfd@own-both-1" -> "score@own"' in shell(project, "dvc", "dag", "--dot")


def test_what_git_would_commit_has_no_frames_and_no_captions_of_the_data(project):
    listed = shell(project, "git", "ls-files", "--others", "--exclude-standard").splitlines()
    assert {f"reports/own/{page}.html" for page in ("index", *PAGES)} <= set(listed)
    assert not [name for name in listed if name.startswith(("runs", "data", "reports/own/full"))]
    for name in listed:
        if name.startswith("reports") and not name.endswith(".png"):
            text = readable(project / name)
            assert not re.search(r"[\w>] secret\d|image/jpeg", text), name
            assert str(project.parent) not in text, name
    for page in ("data", "examples", "retrieval", "paragraphs"):
        full = readable(project / f"reports/own/full/{page}.html")
        assert re.search(r"[\w>] secret\d", full)
        assert "image/jpeg" in full
        assert "&lt;script&gt;" in full or page == "retrieval"  # whose queries are plain words
    assert "toy00001.mp4" in readable(project / "reports/own/data.html")


def test_provenance_gives_each_variants_difference_from_the_first(project):
    page = (project / "reports/own/index.html").read_text()
    assert "as beam, except: repeats True, consensus True<" in page


def test_predictions_score_again_to_the_results(project, tmp_path):
    clips = Corpus.load(project / "runs/own/corpus.json").clips("test")
    (tmp_path / "truths.json").write_text(json.dumps({clip.id: clip.captions for clip in clips}))
    scores = vidlex.score(project / "reports/own/predictions/hmn.json", tmp_path / "truths.json")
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
    predictions = project / "reports/own/predictions/vltint.json"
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


def test_a_variant_makes_only_itself_and_the_reports_stale(project, edit):
    params = YAML(typ="safe").load(project / "params.yaml")
    params["variants"]["rsfd"]["both"]["training"] = {"learning_rate": 0.001}
    edit("params.yaml", (project / "params.yaml").read_text(), json.dumps(params))
    assert {s for s in stale(project) if not s.startswith(("report", "summary"))} == {
        "rsfd@own-both-1"
    }


def test_a_plot_makes_only_the_reports_stale(project, edit):
    edit("src/vidlex/report/figures.py", "dpi=130", "dpi=120")
    assert {stage.split("@")[0] for stage in stale(project)} == {"report", "summary"}


def test_changed_data_is_noticed_and_held_out_captions_change_no_model(project, edit, tmp_path):
    before = project / "runs/own/models/rsfd/both-1"
    kept = {
        name: (before / name).read_bytes()
        for name in ("model.safetensors", "test.json", "vocabulary.json")
    }
    video = Corpus.load(project / "runs/own/corpus.json").split("test")[0]
    edit("data/raw/own/captions.csv", f"{video.id};", f"{video.id};zebra zebra ")
    assert "prepare@own" in stale(project)

    copy = shutil.copytree(project, tmp_path / "copy", symlinks=True)
    assert "Running stage 'rsfd@own-both-1'" in shell(copy, "dvc", "repro", "rsfd@own-both-1")
    assert "zebra" in (copy / "runs/own/corpus.json").read_text()
    after = copy / before.relative_to(project)
    assert {name: (after / name).read_bytes() for name in kept} == kept


def test_an_experiment_overrides_a_variant(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy", symlinks=True)
    shell(copy, "git", "config", "user.name", "test")
    shell(copy, "git", "config", "user.email", "test@example.invalid")
    shell(copy, "git", "add", ".")
    shell(copy, "git", "commit", "-m", "Start")
    shell(copy, "dvc", "exp", "run", "-S", "variants.rsfd.both.model.window=3", "rsfd@own-both-1")
    run = json.loads((copy / "runs/own/models/rsfd/both-1/run.json").read_bytes())
    assert run["model"]["window"] == 3


@pytest.mark.parametrize(
    "name", ["05_train_rsfd", "14_report_index", "16_caption_your_videos", "17_search_your_videos"]
)
def test_a_notebook_run_by_hand_changes_no_result(project, name, monkeypatch):
    monkeypatch.setenv("VIDLEX_CACHE", str(project / ".cache"))
    notebook = jupytext.read(project / f"notebooks/{name}.py")
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source = cell.source.replace("toy", "own").replace("most = 6", "most = 3")
    times = {p: p.stat().st_mtime_ns for d in ("runs", "reports") for p in (project / d).rglob("*")}

    class ByHand(ProjectKernel):
        start_kernel = ProjectKernel.__base__.start_kernel

    nbclient.execute(notebook, cwd=project / "notebooks", kernel_manager_class=ByHand, timeout=120)
    assert {path: path.stat().st_mtime_ns for path in times} == times


@pytest.mark.parametrize(
    ("cell", "messages"),
    [
        ("1 / 0", ["ZeroDivisionError", "runs/own/notebooks/failing.ipynb"]),
        ("import sys; sys.exit(0)\n# %%\nprint()", ["exited before its last cell"]),
        ("import os; os._exit(1)", ["died"]),
    ],
)
def test_a_failure_gives_the_real_error_and_the_notebook(project, tmp_path, cell, messages):
    (tmp_path / "failing.py").write_text(f'# %% tags=["parameters"]\nstudy = ""\n# %%\n{cell}\n')
    done = cli("stage", tmp_path / "failing.py", "--study", "own", cwd=project, env=ENV)
    assert done.returncode == 1
    assert all(message in done.stderr for message in [*messages, "failing.py"])


def test_the_runner_refuses_bad_parameters_and_other_data(project, edit):
    arguments = "stage", "notebooks/04_frequency.py", "--study", "own"
    assert "has no parameter seed" in cli(*arguments, "--seed", 1, cwd=project, env=ENV).stderr
    assert (
        "VIDLEX_DATA gives" in cli(*arguments, cwd=project, env=ENV | {"VIDLEX_DATA": "x"}).stderr
    )
    edit("params.yaml", "window: 3", "widow: 3")
    assert "widow: unknown key" in cli(*arguments, cwd=project, env=ENV).stderr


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
    assert done.stderr.startswith("Error: videos/toy00001.mp4: not a readable video")
    wanted = [{"video": f"videos/{i['image_id']}.mp4", "caption": i["caption"]} for i in expected]
    assert json.loads(done.stdout) == wanted

    (model / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(vidlex.VidlexError, match="the run is damaged"):
        vidlex.caption(tmp_path / "videos", model=model)
