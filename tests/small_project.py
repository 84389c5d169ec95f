"""A copy of the project after `dvc repro` on a small folder that it takes for real data."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from vidlex.data.source import ToyConfig
from vidlex.data.toy.generate import generate
from vidlex.pipeline.study import PAGES

ROOT = Path(__file__).parents[1]
ENV = {k: v for k, v in os.environ.items() if not k.startswith("VIDLEX_")} | {
    "OMP_NUM_THREADS": "1",
    "DVC_NO_ANALYTICS": "1",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
MARKUP = "<script>alert(1)</script>"


def shell(project, *command, check=True):
    done = subprocess.run(
        command, cwd=project, env=ENV, capture_output=True, text=True, timeout=900
    )
    assert not (check and done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


def stale(project):
    return set(json.loads(shell(project, "dvc", "status", "--json")))


def build(project):
    for name in ("src", "notebooks"):
        shutil.copytree(ROOT / name, project / name)
    for name in ("dvc.yaml", "environment.yml", "pyproject.toml", ".gitignore", ".dvcignore"):
        shutil.copy(ROOT / name, project)

    data = project / "data/raw/own"
    generate(data, ToyConfig(50, 4), seed=5)
    (data / "videos/toy00001.mp4").write_text("not a video")
    table = pd.read_csv(data / "captions.csv")
    # A word of its own puts each caption beyond what the model can say.
    table["caption"] += [f" secret{n} {MARKUP}" for n in range(len(table))]
    table.to_csv(data / "captions.csv", sep=";", index=False, encoding="utf-8-sig")

    yaml = YAML(typ="safe")
    params = yaml.load(ROOT / "params.yaml")
    own = params["studies"]["toy"] | {"data": {"folder": "own"}, "self_critical": {"epochs": 1}}
    own["text"] = {"min_count": 2, "max_words": 14}
    own["roles"] = "spacy"
    params["studies"]["own"] = own
    params["run"] = {
        "studies": ["own"],
        "seeds": [1],
        "variants": {
            "rsfd": ["baseline", "both"],
            "hmn": ["full"],
            "best": ["beam", "consensus"],
            "hgr": ["full"],
            "vltint": ["full"],
        },
        "pages": list(PAGES),
        "self_critical": {"rsfd": [], "hmn": ["full"], "best": []},
        "package": ["beam"],
    }
    params = json.loads(json.dumps(params))
    # spaCy with the hashed encoder: real tagging, and no download.
    yaml.dump(params, project / "params.yaml")
    shell(project, "git", "init")
    shell(project, "dvc", "init")
    shell(project, "dvc", "config", "core.check_update", "false")
    shell(project, "dvc", "repro")
    return project
