"""Everything that a killed run needs to continue exactly, in one safetensors file."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from vidlex.core.files import atomic


@dataclass
class Progress:
    epoch: int = 0
    step: int = 0  # within the epoch
    totals: dict[str, Tensor] = field(default_factory=dict)  # loss terms, summed over those steps
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights that validated best
    history: list[dict[str, float]] = field(default_factory=list)
    average: dict[str, Tensor] = field(default_factory=dict)  # of the weights, if one is kept


def save_checkpoint(path: Path, model: nn.Module, optimiser: Optimizer, progress: Progress) -> None:
    from safetensors.torch import save_file  # a bare GPU node can train without it

    random = {"cpu": torch.get_rng_state()}
    if next(model.parameters()).is_cuda:
        random["cuda"] = torch.cuda.get_rng_state()
    groups = {"model": model.state_dict(), "best": progress.best, "totals": progress.totals}
    groups |= {"random": random, "average": progress.average}
    groups |= {str(index): state for index, state in optimiser.state_dict()["state"].items()}
    tensors = {
        f"{group}/{name}": t.cpu() for group, named in groups.items() for name, t in named.items()
    }
    place = json.dumps([progress.epoch, progress.step, progress.history, list(progress.totals)])
    with atomic(path) as partial:
        save_file(tensors, partial, {"progress": place})


def load_checkpoint(path: Path, model: nn.Module, optimiser: Optimizer) -> Progress:
    from safetensors import safe_open

    groups: dict[str, dict[str, Tensor]] = {}
    with safe_open(path, "pt") as file:
        epoch, step, history, terms = json.loads(file.metadata()["progress"])
        for key in file.keys():  # noqa: SIM118, it is no mapping
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    model.load_state_dict(groups["model"])
    # The optimiser numbers the weights. One that has had no gradient yet has no group.
    moments = {int(group): tensors for group, tensors in groups.items() if group.isdigit()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    torch.set_rng_state(groups["random"]["cpu"])
    if "cuda" in groups["random"]:
        torch.cuda.set_rng_state(groups["random"]["cuda"])
    device = next(model.parameters()).device
    totals = {name: groups["totals"][name].to(device) for name in terms}
    average = {name: mean.to(device) for name, mean in groups.get("average", {}).items()}
    return Progress(epoch, step, totals, groups.get("best", {}), history, average)
