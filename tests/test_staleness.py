"""An edit reruns all that it can change, and nothing else."""

import json
import shutil
from importlib.metadata import version

import pytest
from small_project import ARMS, PAGES, STUDY, copy_of, dvc, plans, shell, stages_run, study_file

TRAINED = {f"train/{arm}-1" for arm in ARMS}
REPORTS = {"summary", "package", "words", *(f"page/{page}" for page in PAGES)}
ANY_CODE = "\n# %%\nEDITED = 1\n"


@pytest.fixture(scope="module")
def before(project):
    return plans(project)


@pytest.fixture
def copy(project, tmp_path):
    return copy_of(project, tmp_path)


def append(path, text):
    path.write_text(path.read_text() + text)


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def differing(before, after):
    return {step for step in before | after if before.get(step) != after.get(step)}


def runs_of(*starts):
    return {step for step in TRAINED if step.removeprefix("train/").startswith(starts)}


def with_version(folder, package, number):
    """A folder that, on the PYTHONPATH, makes a package seem to have this version."""
    (info := folder / f"site/{package}-{number}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {number}\n")
    return str(info.parent)


@pytest.mark.parametrize(
    ("file", "runs", "others"),
    [
        ("src/vidlex/models/rsfd/diffusion.py", runs_of("rsfd"), set()),
        ("notebooks/09_train_hmn.py", runs_of("hmn"), set()),
        ("src/vidlex/training/self_critical.py", runs_of("hmn/full_scst"), set()),
        ("src/vidlex/metrics/cider.py", runs_of("rsfd", "hmn", "best", "vltint"), {"score"}),
        ("src/vidlex/video/extractors/regions.py", runs_of("hmn", "vltint"), {"features"}),
        ("src/vidlex/video/decode.py", TRAINED, {"audit", "features", "stream/scene"}),
        ("src/vidlex/data/splits.py", set(), {"audit"}),
        ("src/vidlex/plots/figures.py", set(), {"summary"}),
        ("src/vidlex/report/templates/page.css", set(), {"summary", "page/data"}),
        ("src/vidlex/models/rsfd/about.py", set(), {"summary"}),
    ],
)
def test_code_reruns_what_imports_it(copy, before, file, runs, others):
    append(copy / file, ANY_CODE)
    changed = differing(before, plans(copy))
    assert changed & TRAINED == runs
    assert others <= changed


def test_the_text_encoder_reruns_the_methods_that_embed_words(copy, before):
    replace(copy / "src/vidlex/video/pretrained.py", "text.lower()", "text.upper()")
    assert differing(before, plans(copy)) >= runs_of("best", "hgr", "vltint")


def test_the_way_settings_are_merged_counts_by_its_result(copy, before):
    merging = copy / "src/vidlex/pipeline/arms.py"
    replace(merging, "usual.model | variant.model", "usual.model")
    assert "train/rsfd/baseline-1" in differing(before, plans(copy))


def test_comments_prose_figures_a_linter_and_a_move_rerun_nothing(copy, before, tmp_path):
    append(copy / "src/vidlex/training/retrieval.py", "\n# A comment.\n")
    replace(copy / "src/vidlex/models/rsfd/config.py", "the released sizes", "the paper's sizes")
    replace(copy / "notebooks/08_train_rsfd.py", "## Fit", "## Training")
    replace(copy / "notebooks/08_train_rsfd.py", "learning_figure(history)", "print(history)")
    replace(copy / "environment.yml", "ruff=", "ruff=1")
    append(copy / STUDY, "# A comment.\n")
    assert plans(copy, PYTHONPATH=with_version(tmp_path, "ruff", "99.0")) == before


def test_another_torch_reruns_what_it_computes(copy, before, tmp_path):
    changed = differing(before, plans(copy, PYTHONPATH=with_version(tmp_path, "torch", "9.0")))
    assert changed >= TRAINED
    assert not changed & {"source", "vocabulary"}
    shutil.rmtree(tmp_path / "site")
    other_build = with_version(tmp_path, "torch", version("torch").partition("+")[0] + "+cu999")
    assert plans(copy, PYTHONPATH=other_build) == before


def test_a_setting_reruns_only_the_arms_that_have_it(copy, before):
    with study_file(copy) as study:
        study["methods"]["rsfd"]["model"]["gamma"] = 0.05
        study["methods"]["best"]["variants"]["consensus"]["model"]["candidates"] = 8
    assert differing(before, plans(copy)) - REPORTS == runs_of("rsfd", "best/consensus")


def test_files_outside_the_project_count_by_their_content(copy, tmp_path):
    (encoder := tmp_path / "encoder").mkdir()
    (encoder / "config.json").write_text("{}")
    roles = shutil.copy(copy / "data/raw/own/roles.jsonl", tmp_path / "roles.jsonl")
    with study_file(copy) as study:
        study["preparations"]["targets"]["encoder"] = str(encoder)
        study["preparations"]["graphs"] = {"roles": str(roles)}
    before = plans(copy)
    (encoder / "config.json").write_text('{"layers": 2}')
    append(roles, "\n")
    prepared = {"prepare/targets", "prepare/graphs"}
    assert differing(before, plans(copy)) == prepared | runs_of("hmn", "vltint", "hgr")


def test_new_hub_weights_rerun_their_readers(copy, tmp_path):
    model, hub = tmp_path / "hub/models--someone--encoder", {"HF_HUB_OFFLINE": "1"}
    hub["HF_HUB_CACHE"] = str(model.parent)
    with study_file(copy) as study:
        study["preparations"]["targets"]["encoder"] = "someone/encoder"

    def at_commit(commit):
        for name, text in {f"snapshots/{commit}/config.json": "{}", "refs/main": commit}.items():
            (model / name).parent.mkdir(parents=True, exist_ok=True)
            (model / name).write_text(text)
        return plans(copy, **hub)

    changed = differing(at_commit("a" * 40), at_commit("b" * 40))
    assert changed == {"prepare/targets"} | runs_of("hmn", "vltint")


def test_the_data_is_read_where_it_now_is_and_behind_links(project, copy, before, tmp_path):
    elsewhere = shutil.copytree(copy / "data/raw", tmp_path / "elsewhere")
    videos = shutil.move(elsewhere / "own/videos", tmp_path / "videos")
    (elsewhere / "own/videos").symlink_to(videos)
    assert plans(copy, VIDLEX_DATA=str(elsewhere)) == before
    shutil.copy(videos / "toy00002.mp4", videos / "toy00001.mp4")
    assert differing(before, plans(copy, VIDLEX_DATA=str(elsewhere))) == {"source"}

    assert (copy / "runs/own/raw").resolve() == project / "data/raw/own"
    assert "audit" in stages_run(dvc(copy, "repro", "audit", VIDLEX_DATA=str(elsewhere)))
    assert (copy / "runs/own/raw").resolve() == elsewhere / "own"


def test_an_added_stream_trains_nothing(copy):
    with study_file(copy) as study:
        study["features"]["more"] = {"extractor": "scene", "frames": 2}
    assert stages_run(dvc(copy, "repro", "score")) == ["plan", "audit", "features"]


def test_an_edited_extractor_reaches_the_cache_and_the_runs_that_it_fed(copy):
    replace(copy / "src/vidlex/video/extractors/scene.py", "/ 32 - 1.5", "/ 32 - 1.0")
    video, run = "data/raw/own/videos/toy00000.mp4", "runs/own/models/rsfd/both-1"
    said = shell(copy, "vidlex", "caption", video, "--model", run, PYTHONPATH=str(copy / "src"))
    assert f"The scene features differ from those that {run} was trained on" in said

    features = "runs/own/features/scene/features.bin"
    old = (copy / features).read_bytes()
    assert "Computing features for 49 of 49 videos" in dvc(copy, "repro", "features")
    assert (copy / features).read_bytes() != old


def test_a_stopped_run_resumes_only_if_nothing_has_changed(copy):
    notebook, stage = copy / "notebooks/08_train_rsfd.py", "train@rsfd/both-1"
    often = "import functools\nfit = functools.partial(fit, save_every=0)\n"
    replace(notebook, "job.describe(model)\n", often)
    replace(notebook, "learning_figure(history)", "raise OSError('The power failed.')")
    assert "The power failed" in dvc(copy, "repro", "--force", "-s", stage, check=False)
    assert "Resuming" in dvc(copy, "repro", stage, check=False)

    append(copy / "src/vidlex/metrics/cider.py", ANY_CODE)
    again = dvc(copy, "repro", stage, check=False)
    assert "epoch 1/" in again
    assert "Resuming" not in again


def test_a_run_whose_code_changes_while_it_runs_is_not_recorded(copy):
    editing = f"open('src/vidlex/training/loop.py', 'a').write({ANY_CODE!r})"
    replace(copy / "notebooks/08_train_rsfd.py", "learning_figure(history)", editing)
    said = dvc(copy, "repro", "--force", "-s", "train@rsfd/both-1", check=False)
    assert "changed while it ran" in said
    assert not (copy / "studies/own/records/rsfd/both-1.json").exists()


def test_a_report_alone_refuses_old_runs_and_a_dropped_page_goes(copy):
    append(copy / "src/vidlex/models/rsfd/model.py", ANY_CODE)
    report = "vidlex", "stage", "page/ablation", "--study", "own"
    assert "have changed since the study was planned" in shell(copy, *report, check=False)
    asking = "import vidlex; vidlex.results('own')"
    assert "from other code" in shell(copy, "python", "-c", asking, PYTHONPATH=str(copy / "src"))

    (copy / "reports/own/mine.html").write_text("my own page")
    with study_file(copy) as study:
        study["pages"].remove("window")
    dvc(copy, "repro", "plan")
    assert "train/rsfd/both-1: not up to date" in shell(copy, *report, check=False)
    assert not list((copy / "reports/own").rglob("window*"))
    assert (copy / "reports/own/mine.html").exists()


def test_ways_of_decoding_share_one_training(project):
    def record(variant):
        return json.loads((project / f"studies/own/records/best/{variant}-1.json").read_bytes())

    assert record("consensus")["history"] == record("beam")["history"]
    assert record("consensus")["outputs"] != record("beam")["outputs"]
    assert (
        "epoch 1/" not in (project / "runs/own/notebooks/train/best/consensus-1.ipynb").read_text()
    )
