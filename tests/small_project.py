"""A copy of the project after `dvc repro` on a small folder that it takes for a user's own data."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from vidlex.data.source import ToyConfig
from vidlex.data.toy.generate import generate

ROOT = Path(__file__).parents[1]
ENV = {k: v for k, v in os.environ.items() if not k.startswith("VIDLEX_")} | {
    "OMP_NUM_THREADS": "1",
    "DVC_NO_ANALYTICS": "1",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
MARKUP = "<script>alert(1)</script>"
STUDY = "studies/own/params.yaml"
PAGES = sorted({path.stem for path in ROOT.glob("notebooks/reports/*.py")} - {"index"})
ARMS = ["rsfd/baseline", "rsfd/both", "hmn/full", "hmn/full_scst", "best/beam", "best/consensus"]
ARMS += ["hgr/full", "vltint/full"]
BEST = {
    "streams": ["blobs", "scene"],
    "model": {"width": 64, "layers": 1, "dropout": 0.0, "rows": 4, "scene_words": 4},
    "training": {"epochs": 6, "batch_size": 160, "learning_rate": 0.008, "beam": 3},
    "variants": {
        "beam": {"model": {"consensus": False, "repeats": False}},
        "consensus": {"start_from": "beam", "model": {"consensus": True, "repeats": True}},
    },
}


def shell(folder, *command, check=True, **variables):
    options = {"cwd": folder, "env": ENV | variables, "capture_output": True, "text": True}
    done = subprocess.run(list(map(str, command)), **options)
    assert not (check and done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


def dvc(project, *arguments, **options):
    """A DVC command for the study `own`."""
    return shell(project / "studies/own", "dvc", *arguments, **options)


def stages_run(output):
    return [line.split("'")[1] for line in output.splitlines() if line.startswith("Running stage")]


def read_yaml(path):
    return YAML(typ="safe").load(path)


@contextmanager
def study_file(project):
    """The settings of the study `own`, which are saved when the block ends."""
    settings = read_yaml(project / STUDY)
    yield settings
    YAML().dump(settings, project / STUDY)


def copy_of(project, folder):
    return shutil.copytree(project, folder / "copy", symlinks=True)


def commit(project):
    shell(project, "git", "add", ".")
    shell(project, "git", "commit", "-m", "Save")


def plans(project, **variables):
    command = ["vidlex", "plan", "--study", "own", "--json"]
    done = subprocess.run(command, cwd=project, env=ENV | variables, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


def lay_out(project):
    """The code, and no data or study besides the default."""
    for name in ("src", "notebooks"):
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("dvc.yaml", "params.yaml", "environment.yml", "pyproject.toml"):
        shutil.copy(ROOT / name, project)
    for name in (".gitignore", ".dvcignore"):
        shutil.copy(ROOT / name, project)
    shell(project, "git", "init")
    shell(project, "git", "config", "user.name", "test")
    shell(project, "git", "config", "user.email", "test@example.invalid")
    shell(project, "dvc", "init")
    shell(project, "dvc", "config", "core.check_update", "false")


def build(project):
    lay_out(project)
    data = project / "data/raw/own"
    generate(data, ToyConfig(50, 4), seed=5)
    (data / "videos/toy00001.mp4").write_text("not a video")
    table = pd.read_csv(data / "captions.csv")
    # A word of its own puts each caption beyond what the model can say.
    table["caption"] += [f" secret{n} {MARKUP}" for n in range(len(table))]
    table.to_csv(data / "captions.csv", sep=";", index=False, encoding="utf-8-sig")

    shell(project, "vidlex", "init", "--study", "own", "--like", "toy")
    with study_file(project) as study:
        study |= {"data": {"folder": "own"}, "text": {"min_count": 2, "max_words": 14}}
        study |= {"seeds": [1], "arms": ARMS, "pages": PAGES, "package": "best/beam"}
        # spaCy with the hashed encoder: real tagging, and no download.
        study["preparations"] = {"targets": {"encoder": "hashed"}}
        study["methods"]["best"] = BEST
        study["methods"]["hmn"]["variants"]["full_scst"]["self_critical"] = {"epochs": 1}
    dvc(project, "repro")
    shell(project, "vidlex", "stage", "package", "--study", "own")
    return project
