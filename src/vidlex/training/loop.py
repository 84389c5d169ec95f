"""The one training loop. What is learned, and from which batches, is the objective's business."""

import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from vidlex.core.device import keep_freed_memory, mixed_precision
from vidlex.core.errors import VidlexError
from vidlex.training.checkpoint import Progress, load_checkpoint, save_checkpoint
from vidlex.training.config import LoopConfig


class Objective[Batch](Protocol):
    def batches(self, epoch: int, rng: np.random.Generator) -> Sequence[Batch]:
        """An epoch's plan. It must depend on these alone, since a resumed run makes it again."""

    def losses(self, batch: Batch, rng: np.random.Generator) -> dict[str, Tensor]:
        """Named terms, of which `loss` is minimised."""

    @property
    def validate(self) -> Callable[[], float]:
        """Gives the score on validation data; higher is better."""


def fit[Batch](
    model: nn.Module,
    objective: Objective[Batch],
    config: LoopConfig,
    seed: int,
    checkpoint: Path | None = None,
    save_every: float = 20.0,
    pretrained: bool = False,
) -> list[dict[str, float]]:
    """Train, leave the model with the weights that validated best, and return each epoch's figures.

    Progress is saved to `checkpoint` every `save_every` seconds, and resumed from it if it exists.
    The weights of a `pretrained` model compete too, as epoch 0.
    """
    device = next(model.parameters()).device
    _prepare(device)
    torch.manual_seed(seed)
    optimiser = torch.optim.Adam(model.parameters(), weight_decay=config.weight_decay, fused=True)
    progress, weights = Progress(), dict(model.named_parameters())
    if config.average:
        progress.average = {name: weight.detach().clone() for name, weight in weights.items()}
    if checkpoint and checkpoint.exists():
        progress = load_checkpoint(checkpoint, model, optimiser)
        print(f"Resuming in epoch {progress.epoch + 1}, after step {progress.step}", flush=True)
    elif pretrained:
        _end_epoch(model, objective.validate, progress, {})

    saved = monotonic()
    while progress.epoch < config.epochs:
        began = monotonic()
        model.train()
        batches = objective.batches(progress.epoch, np.random.default_rng([seed, progress.epoch]))
        for batch in batches[progress.step :]:
            done = progress.epoch * len(batches) + progress.step
            progress.step += 1
            rng = np.random.default_rng([seed, progress.epoch, progress.step])
            with mixed_precision(device, config.mixed_precision):
                terms = objective.losses(batch, rng)
            terms["loss"].backward()
            _update(optimiser, config.rate(done, len(batches)), config.gradient_clip)
            share = 1 - min(config.average, (1 + done) / (10 + done))
            for name, mean in progress.average.items():
                mean.lerp_(weights[name].detach(), share)
            for name, value in terms.items():
                progress.totals[name] = progress.totals.get(name, 0.0) + value.detach()
            if checkpoint and monotonic() - saved >= save_every:
                save_checkpoint(checkpoint, model, optimiser, progress)
                saved = monotonic()

        means = {name: total.item() / len(batches) for name, total in progress.totals.items()}
        if not math.isfinite(means["loss"]):
            raise VidlexError(
                f"The loss diverged in epoch {progress.epoch + 1}. Lower learning_rate."
            )
        progress.epoch, progress.step, progress.totals = progress.epoch + 1, 0, {}
        _end_epoch(model, objective.validate, progress, means)
        figures = "  ".join(f"{k} {v:.3g}" for k, v in list(progress.history[-1].items())[1:])
        seconds = monotonic() - began
        print(f"epoch {progress.epoch}/{config.epochs}  {figures}  ({seconds:.1f} s)", flush=True)
    model.load_state_dict(progress.best)
    return progress.history


def _update(optimiser: torch.optim.Optimizer, rate: float, clip: float) -> None:
    """Clip each element of the gradients, take a step, and clear them."""
    [group] = optimiser.param_groups
    group["lr"] = rate
    # On a CPU one pass over memory matters most, and on a GPU few launches do.
    nn.utils.clip_grad_value_(group["params"], clip, foreach=group["params"][0].is_cuda)
    optimiser.step()
    optimiser.zero_grad()


def _end_epoch(
    model: nn.Module, validate: Callable[[], float], progress: Progress, means: dict[str, float]
) -> None:
    model.eval()
    _exchange(model, progress.average)
    score = validate()
    # A tie goes to the later weights: a tiny validation set may score 0 throughout.
    if all(score >= past["validation"] for past in progress.history):
        progress.best = {name: value.clone() for name, value in model.state_dict().items()}
    _exchange(model, progress.average)
    progress.history.append({"epoch": progress.epoch, **means, "validation": score})


@torch.no_grad()
def _exchange(model: nn.Module, others: dict[str, Tensor]) -> None:
    """Swap values and not tensors, since cuDNN keeps a recurrent layer's weights in one block."""
    for name, other in others.items():
        weight = model.get_parameter(name)
        others[name] = weight.clone()
        weight.copy_(other)


def _prepare(device: torch.device) -> None:
    if device.type == "cuda":  # the CPU kernels that we use repeat exactly as they are
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    else:
        keep_freed_memory()
