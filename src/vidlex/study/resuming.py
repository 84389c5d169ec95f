"""Where an unfinished run keeps its checkpoint. DVC deletes a stage's outputs before it starts."""

from dataclasses import asdict
from pathlib import Path

import torch

from vidlex.device import best_device
from vidlex.files import file_digest, fingerprint
from vidlex.study.params import Experiment
from vidlex.study.workspace import Workspace


def checkpoint_path(workspace: Workspace, experiment: Experiment, seed: int) -> Path:
    """Named after all that training depends on, so that a changed run never resumes an old one."""
    package = Path(__file__).parents[1]
    files = [workspace.input("corpus.json"), workspace.input("vocabulary.json")]
    for stream in experiment.streams:
        files += sorted(workspace.input(f"features/{stream}").iterdir())
    for part in ("models", "training", "decoding", "text"):
        files += sorted((package / part).rglob("*.py"))
    setup = [torch.__version__, best_device().type, workspace.in_pipeline]
    name = fingerprint(asdict(experiment), seed, setup, [file_digest(file) for file in files])
    return workspace.cache / "checkpoints" / f"{name}.safetensors"
