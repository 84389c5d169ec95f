"""`vidlex sweep`: `dvc repro`, with extraction and the stale training stages side by side on Ray.

Workers write into the project's folder, so every machine must see it at the same path. Only the
process that was started here writes dvc.lock.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError
from vidlex.pipeline.cluster import Cluster, joined
from vidlex.pipeline.study import load_params
from vidlex.pipeline.workspace import Workspace, project_root
from vidlex.video.extraction import Extraction


class Training(NamedTuple):
    command: str
    outputs: list[str]
    needs: list[str]  # stages


def sweep(address: str | None = None, threads: int = 1, gpus: float | None = None) -> list[str]:
    """Bring the grid up to date, and return the names of the stages that were trained.

    Without the `address` of a Ray cluster, it runs on this machine. Each run takes `threads` cores
    and `gpus` of a GPU: by default a quarter, if there are any. If runs fail, the error names them,
    and the others' results are kept.
    """
    root = project_root()
    (params := load_params(root / "params.yaml")).check()
    stages = _training_stages(root)
    with joined(address, threads, gpus, root) as cluster:
        _dvc(root, "repro", *(f"prepare@{study}" for study in params.run.studies))
        for study in params.run.studies:
            _share_extraction(cluster, study)
        _dvc(root, "repro", *sorted({n for s in stages.values() for n in s.needs} - stages.keys()))
        trained = _share_training(cluster, root, stages)
    _dvc(root, "repro")
    return trained


def _dvc(root: Path, *arguments: str, capture: bool = False) -> str:
    scripts = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *arguments],
        cwd=root,
        env=os.environ | scripts,
        stdout=subprocess.PIPE if capture else None,
        text=True,
    )
    if done.returncode:
        raise VidlexError(f"`dvc {arguments[0]}` failed; its message is above.")
    return done.stdout


def _training_stages(root: Path) -> dict[str, Training]:
    """Those that write a model, whatever their method."""
    from dvc.repo import Repo

    with Repo(str(root)) as repo:
        return {
            stage.name: Training(
                stage.cmd,
                [output.fs_path for output in stage.outs],
                [earlier.name for earlier in repo.index.graph.successors(stage)],
            )
            for stage in repo.index.stages
            if any(Path(output.def_path).match("runs/*/models/*/*") for output in stage.outs)
        }


def _extraction(study: str) -> tuple[Extraction, Corpus]:
    workspace = Workspace(study)
    streams, cache = workspace.settings.features, workspace.cache / "features"
    corpus = Corpus.load(workspace.input("audited.json"))
    return Extraction(streams, workspace.input("raw"), cache), corpus


def _extract(study: str, places: list[int]) -> None:
    extraction, corpus = _extraction(study)
    extraction.compute(replace(corpus, videos=[corpus.videos[place] for place in places]))


def _share_extraction(cluster: Cluster, study: str) -> None:
    """Fill the cache, from which the features stage then only has to copy."""
    extraction, corpus = _extraction(study)
    missing = [place for place, video in enumerate(corpus.videos) if extraction.missing(video)]
    shares = min(cluster.slots, len(missing))  # each loads the models once
    names = [f"features@{study}, part {share + 1}" for share in range(shares)]
    tasks = {
        name: cluster.submit(name, _extract, study, missing[share::shares])
        for share, name in enumerate(names)
    }
    _finish(cluster, tasks, lambda name: None)


def _train(command: str, *_: None) -> None:
    """In the worker's own process, so that the notebook's kernel dies with it."""
    from vidlex.pipeline.runner import run_notebook

    notebook, *options = shlex.split(command)[2:]
    given: dict[str, Any] = {k[2:]: v for k, v in zip(options[::2], options[1::2], strict=True)}
    run_notebook(Path(notebook), given | {"seed": int(given["seed"])})


def _share_training(cluster: Cluster, root: Path, stages: dict[str, Training]) -> list[str]:
    stale = json.loads(_dvc(root, "status", "--json", *stages, capture=True))
    tasks: dict[str, Any] = {}
    for name in TopologicalSorter({n: s.needs for n, s in stages.items()}).static_order():
        if name not in stages:
            continue
        earlier = [tasks[need] for need in stages[name].needs if need in tasks]
        if name in stale or earlier:
            for output in stages[name].outputs:  # an old result must not pass for the new one
                shutil.rmtree(output, ignore_errors=True)
            tasks[name] = cluster.submit(name, _train, stages[name].command, *earlier)
    # Relinking would replace a run's files while the stage that tunes it may be reading them.
    _finish(cluster, tasks, lambda name: _dvc(root, "commit", "--force", "--no-relink", name))
    return list(tasks)


def _finish(cluster: Cluster, tasks: dict[str, Any], keep: Callable[[str], object]) -> None:
    failures = []
    for count, (name, error) in enumerate(cluster.as_completed(tasks), 1):
        if error:
            failures.append(f"{name}: {error}")
        else:
            keep(name)
        print(f"{name} {'failed' if error else 'is done'} ({count} of {len(tasks)})", flush=True)
    if failures:
        heading = f"{len(failures)} of {len(tasks)} failed, and the others' results are kept."
        raise VidlexError("\n".join([heading, *failures]))
