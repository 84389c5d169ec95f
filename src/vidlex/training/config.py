"""The settings of the training loop and of its objectives."""

import math
from dataclasses import dataclass
from typing import Literal

from vidlex.core.errors import require_positive


@dataclass(frozen=True)
class LoopConfig:
    """What the training loop reads, whatever the objective."""

    epochs: int = 50
    batch_size: int = 64  # captions
    learning_rate: float = 5e-4
    schedule: Literal["exponential", "cosine"] = "exponential"
    learning_rate_decay: float = 0.9  # exponential: a factor for each epoch, down to a tenth
    warmup_steps: int = 0  # over which the rate rises linearly
    weight_decay: float = 5e-4  # coupled L2, as in plain Adam
    gradient_clip: float = 5.0  # for each element
    mixed_precision: bool = True  # where the device has bfloat16
    average: float = 0.0  # the decay of a moving average of the weights, which then stands for them

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "batch_size")
        require_positive(self, "learning_rate", "learning_rate_decay", "gradient_clip")
        if min(self.weight_decay, self.warmup_steps) < 0:
            raise ValueError("weight_decay and warmup_steps must be at least 0")
        if not 0 <= self.average < 1:
            raise ValueError("average must be at least 0 and below 1")

    def rate(self, done: int, steps_per_epoch: int) -> float:
        """The learning rate after `done` steps of the whole run."""
        if self.schedule == "cosine":
            factor = (1 + math.cos(math.pi * done / (self.epochs * steps_per_epoch))) / 2
        else:
            factor = max(0.1, self.learning_rate_decay ** (done // steps_per_epoch))
        return self.learning_rate * factor * min(1.0, (done + 1) / max(self.warmup_steps, 1))


@dataclass(frozen=True)
class DecodingConfig(LoopConfig):
    beam: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "beam")


@dataclass(frozen=True)
class TrainingConfig(DecodingConfig):
    captions_per_row: int = 4  # of one clip, sharing one pass of the encoder
    sorted_batches: int = 32  # whose rows are sorted by length together; 1 mixes lengths

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "captions_per_row", "sorted_batches")


@dataclass(frozen=True)
class SelfCriticalConfig(DecodingConfig):
    epochs: int = 16
    batch_size: int = 160  # samples
    learning_rate: float = 2e-4
    weight_decay: float = 0.0
    gradient_clip: float = 0.1
    samples: int = 5  # for each clip
    baseline: Literal["mean", "greedy"] = "mean"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.samples < (2 if self.baseline == "mean" else 1):
            raise ValueError("samples must be at least 2 for the mean baseline, and otherwise 1")
