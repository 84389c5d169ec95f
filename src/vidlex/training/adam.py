"""Adam with clipping by element, on torch's fused kernel.

`torch.optim.Adam` runs the same kernel, but first imports the compiler, which takes seconds.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from vidlex.training.config import LoopConfig

_STATE = ("exp_avg", "exp_avg_sq", "step")


class Adam:
    def __init__(self, weights: Iterable[nn.Parameter], config: LoopConfig) -> None:
        self.weights, self.config = list(weights), config
        zeros = (
            (torch.zeros_like(w), torch.zeros_like(w), w.new_zeros((), dtype=torch.float32))
            for w in self.weights
        )
        self.state = [dict(zip(_STATE, tensors, strict=True)) for tensors in zeros]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Update the weights that have a gradient, and clear it."""
        used = [number for number, weight in enumerate(self.weights) if weight.grad is not None]
        weights: list[Tensor] = [self.weights[number] for number in used]
        means, squares, steps = ([self.state[n][name] for n in used] for name in _STATE)
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        limit = self.config.gradient_clip
        if weights[0].is_cpu:  # one pass over memory; on a GPU, fewer launches matter more
            for gradient in gradients:
                gradient.clamp_(-limit, limit)
        else:
            nn.utils.clip_grad_value_(weights, limit)
        adam(
            weights,
            gradients,
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self.config.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None
