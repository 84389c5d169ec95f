"""`vidlex sweep`: `dvc repro`, with extraction and the stale runs side by side on Ray.

Workers write into the project's folder, so every machine must see it at the same path. A worker
runs its step ahead of time, and the step's DVC stage then takes the result. So only DVC writes
records and dvc.lock, and only in the process that was started here.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError
from vidlex.pipeline.cluster import Cluster, joined
from vidlex.pipeline.runner import Runner
from vidlex.pipeline.stage import Plan, plan_file
from vidlex.pipeline.steps import train_step
from vidlex.pipeline.study import link_pipeline, load_study, study_name
from vidlex.pipeline.workspace import Workspace
from vidlex.video.extraction import Extraction
from vidlex.video.stream import Stream


def sweep(
    address: str | None = None,
    threads: int = 1,
    gpus: float | None = None,
    study: str | None = None,
) -> list[str]:
    """Bring a study up to date, and return the names of the stages that were trained.

    Without the `address` of a Ray cluster, it runs on this machine. Each run takes `threads` cores
    and `gpus` of a GPU: by default a quarter, if there are any. If runs fail, the error names them,
    and the others' results are kept.
    """
    workspace = Workspace(study_name(study))
    settings = load_study(workspace)
    runs = [train_step(arm, seed) for arm in settings.arms for seed in settings.seeds]
    with joined(address, threads, gpus, workspace.root) as cluster:
        link_pipeline(workspace)
        _dvc(workspace, "repro", "audit")
        _share_extraction(cluster, workspace.name)
        _dvc(workspace, "repro", "vocabulary")
        trained = _share_training(cluster, workspace, runs)
    _dvc(workspace, "repro")
    return trained


def _dvc(workspace: Workspace, *arguments: str, capture: bool = False) -> str:
    scripts = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *arguments],
        cwd=workspace.file.parent,
        env=os.environ | scripts,
        stdout=subprocess.PIPE if capture else None,
        text=True,
    )
    if done.returncode:
        raise VidlexError(f"`dvc {arguments[0]}` failed; its message is above.")
    return done.stdout


def _extraction(study: str) -> tuple[Extraction, Corpus]:
    workspace = Workspace(study)
    plan: Plan = json.loads(plan_file(workspace, "features").read_bytes())
    streams = {name: Stream(**fields) for name, fields in plan["settings"]["features"].items()}
    corpus = Corpus.load(workspace.input("audited.json"))
    return Extraction(streams, workspace.input("raw"), workspace.cache / "features"), corpus


def _extract(study: str, places: list[int]) -> None:
    extraction, corpus = _extraction(study)
    extraction.compute(replace(corpus, videos=[corpus.videos[place] for place in places]))


def _share_extraction(cluster: Cluster, study: str) -> None:
    """Fill the cache, from which the features stage then only has to copy."""
    extraction, corpus = _extraction(study)
    missing = [place for place, video in enumerate(corpus.videos) if extraction.missing(video)]
    shares = min(cluster.slots, len(missing))  # each loads the models once
    names = [f"features, part {share + 1}" for share in range(shares)]
    tasks = {
        name: cluster.submit(name, _extract, study, missing[share::shares])
        for share, name in enumerate(names)
    }
    _finish(cluster, tasks, lambda name: None)


def _run_step(study: str, step: str, stale: bool, *_: None) -> None:
    """In the worker's own process, so that the notebook's kernel dies with it."""
    runner = Runner(Workspace(study))
    if stale:
        runner.run_ahead(step)
    else:
        runner.provide(step)


def _share_training(cluster: Cluster, workspace: Workspace, runs: list[str]) -> list[str]:
    stages = {step: step.replace("/", "@", 1) for step in runs}
    status = json.loads(_dvc(workspace, "status", "--json", *stages.values(), capture=True))
    stale = [step for step in runs if stages[step] in status]
    runner, tasks = Runner(workspace), {}

    def submit(step: str) -> Any:
        """After what it needs, so that no two workers make the same thing."""
        if step not in tasks:
            needs = runner.plan(step)["needs"]
            earlier = [
                submit(need) for need in needs if need in stale or not runner.has_products(need)
            ]
            name, arguments = stages.get(step, step), (workspace.name, step, step in stale)
            tasks[step] = cluster.submit(name, _run_step, *arguments, *earlier)
        return tasks[step]

    def keep(name: str) -> None:
        if name in status:
            _dvc(workspace, "repro", "--single-item", name)

    for step in stale:
        submit(step)
    _finish(cluster, {stages.get(step, step): task for step, task in tasks.items()}, keep)
    return [stages[step] for step in stale]


def _finish(cluster: Cluster, tasks: dict[str, Any], keep: Callable[[str], object]) -> None:
    failures = []
    for count, (name, error) in enumerate(cluster.as_completed(tasks), 1):
        try:
            if error:
                raise VidlexError(error)
            keep(name)
        except VidlexError as failure:
            failures.append(f"{name}: {failure}")
            print(f"{name} failed ({count} of {len(tasks)})", flush=True)
        else:
            print(f"{name} is done ({count} of {len(tasks)})", flush=True)
    if failures:
        heading = f"{len(failures)} of {len(tasks)} failed, and the others' results are kept."
        raise VidlexError("\n".join([heading, *failures]))
