"""Time and peak memory of each stage on made-up data: the MSR-VTT subset's size, and ten times it.

It takes about half an hour, and writes reports/scale.json.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
from inputs import made_up_clips
from ruamel.yaml import YAML

ROOT, SIZES = Path(__file__).parents[1], (4_400, 44_000)
PAGES = ["data", "long_tail", "examples"]
STEPS = ["source", "audit", "features", "vocabulary", "train/rsfd/fad-1", "score", "summary"]
COMMANDS = ["plan", *(f"stage {step}" for step in STEPS), *(f"stage page/{page}" for page in PAGES)]
GALLERY = """
import numpy as np, torch
from inputs import random_features
from released import hgr_objective
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.model import Queries
from vidlex.training.retrieval import frame_blocks
objective = hgr_objective(torch.device("cpu"))
model, captions = objective.model, (objective.queries.captions * 6)[:59_800]
del objective
blocks = frame_blocks(random_features(2990, [(20, 2048)], model.device), model.readings)
assert Gallery(model, blocks).scores(Queries(captions, None)).shape == (59_800, 2990)
"""


def lay_out(project: Path, count: int) -> None:
    """20 captions and 8 rows of 768 features a clip; one epoch of a narrow model."""
    shutil.copytree(ROOT / "notebooks", project / "notebooks")
    (data := project / "data/raw/own").mkdir(parents=True)
    clips, rng = made_up_clips(count, 20), np.random.default_rng(0)
    with (data / "captions.csv").open("w", newline="") as file:
        rows = ((clip.id, text) for clip in clips for text in clip.captions)
        csv.writer(file).writerows([("video", "caption"), *rows])
    with h5py.File(data / "frames.h5", "w") as file:
        for clip in clips:
            file[clip.id] = rng.standard_normal((8, 768), np.float32).astype(np.float16)
    params = YAML(typ="safe").load(ROOT / "studies/own/params.yaml")
    params |= {"root": ".", "features": {"frames": {"file": "frames.h5"}}}
    params |= {"seeds": [1], "arms": ["rsfd/fad"], "pages": PAGES}
    params["methods"]["rsfd"] |= {
        "streams": ["frames"],
        "model": {"width": 32, "heads": 2},
        "training": {"epochs": 1, "batch_size": 256, "beam": 3},
    }
    (project / "params.yaml").write_text(json.dumps(params))


def cost(name: str, command: list[str], folder: Path) -> dict:
    """Processor time on one thread, and the memory of the largest single process."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("VIDLEX_")}
    environment["OMP_NUM_THREADS"] = "1"
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, f"{name} failed"
    seconds, gigabytes = round(usage.ru_utime + usage.ru_stime), round(usage.ru_maxrss / 2**20, 2)
    print(f"{name}: {seconds} s, {gigabytes} GB", flush=True)
    return {"name": name, "processor_seconds": seconds, "gigabytes": gigabytes}


if __name__ == "__main__":
    results, vidlex = [], str(Path(sys.executable).parent / "vidlex")
    for count in SIZES:
        with TemporaryDirectory() as folder:
            # In a process of its own, since a child starts with its parent's peak memory.
            script = f"import scale; scale.lay_out(scale.Path({folder!r}), {count})"
            subprocess.run([sys.executable, "-c", script], cwd=ROOT / "benchmarks", check=True)
            for command in COMMANDS:
                name = f"{command.removeprefix('stage ')}, {count:,} clips"
                results.append(cost(name, [vidlex, *command.split()], Path(folder)))
    name, command = "HGR, 2,990 videos by 59,800 captions", [sys.executable, "-c", GALLERY]
    results.append(cost(name, command, ROOT / "benchmarks"))
    (ROOT / "reports/scale.json").write_text(json.dumps(results, indent=1) + "\n")
