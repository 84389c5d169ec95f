"""What made a report: code, data, settings and seeds."""

import json
import subprocess
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from vidlex.core.files import file_digest
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS
from vidlex.metrics.coco import SIGNATURE
from vidlex.metrics.paragraphs import signature
from vidlex.pipeline.workspace import Workspace, run_name


def origin(workspace: Workspace) -> dict[str, str]:
    return {
        "Code": code_version(workspace.root),
        "Data": f"corpus fingerprint {file_digest(workspace.input('corpus.json'))[:12]}",
    }


def provenance(workspace: Workspace) -> dict[str, str]:
    settings, grid = workspace.settings, workspace.params.grid(workspace.name)
    facts = origin(workspace) | {"Seeds": ", ".join(map(str, grid.seeds))}
    for name, stream in settings.features.items():
        recipe = (stream.recipe() if stream.extractor else {}) | {"file": stream.file}
        # A local folder's place on this machine is nobody else's business.
        facts[f"Features: {name}"] = listed(
            {k: Path(v).name if Path(str(v)).is_absolute() else v for k, v in recipe.items() if v}
        )
    facts["Words"] = listed(asdict(settings.text) | asdict(settings.frequency))
    if any(grid.self_critical.values()):
        facts["Self-critical"] = listed(asdict(settings.self_critical))
    if settings.targets:
        facts["Targets"] = Path(settings.targets).name
    if settings.roles:
        facts["Roles"] = Path(settings.roles).name
    if grid.models(CAPTIONS):
        facts["Caption metrics"] = SIGNATURE
    if grid.models(PARAGRAPHS):
        facts["Paragraph metrics"] = signature("letters")
    for method, variants in grid.variants.items():
        runs = [_settings(workspace.input(run_name(method, v, grid.seeds[0]))) for v in variants]
        for variant, run in zip(variants, runs, strict=True):
            changes = listed({k: v for k, v in run.items() if v != runs[0].get(k, v)})
            relative = f"as {variants[0]}" + f", except: {changes}" * bool(changes)
            facts[f"{method} {variant}"] = listed(run) if run is runs[0] else relative
    rebuild = f"dvc repro, with a grid for the {workspace.name} study as `run` in params.yaml"
    return facts | {"Rebuild": rebuild}


def _settings(folder: Path) -> dict[str, object]:
    run = json.loads((folder / "run.json").read_bytes())
    return {"streams": list(run["recipes"]), **run["model"], **run["trained"]}


def listed(settings: dict[str, object]) -> str:
    shown = {k: " and ".join(v) if isinstance(v, list) else v for k, v in settings.items()}
    return ", ".join(f"{name} {value}" for name, value in shown.items())


def code_version(root: Path) -> str:
    return f"vidlex {version('vidlex')}, {_commit(root)}, torch {version('torch')}"


def _commit(root: Path) -> str:
    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
        return "" if done.returncode else done.stdout.strip()

    commit = git("rev-parse", "--short=12", "HEAD")
    changed = git("status", "--porcelain", "--", "src", "notebooks", "dvc.yaml")
    return f"commit {commit}" + " with local changes" * bool(changed) if commit else "no commit"
