"""Cross-entropy over a vocabulary, in less memory than torch's."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from vidlex.nn.linear import working_dtype


def word_losses(
    states: Tensor, weight: Tensor, targets: Tensor, bias: Tensor | None = None
) -> Tensor:
    """−log softmax(states @ weight.T + bias)[target] for (rows, width) states, in float32."""
    dtype = working_dtype(weight)
    bias = None if bias is None else bias.to(dtype)
    spare = -len(states) % 32  # a CPU builds new kernels for each new shape
    states, padded = F.pad(states.to(dtype), (0, 0, 0, spare)), F.pad(targets, (0, spare))
    losses: Tensor = _WordLosses.apply(states, weight.to(dtype), bias, padded)
    return losses[: len(targets)]


class _WordLosses(torch.autograd.Function):
    """Cross-entropy that makes one (rows, vocabulary) tensor, in the inputs' own precision."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, weight: Tensor, bias: Tensor | None, targets: Tensor
    ) -> Tensor:
        probabilities = F.linear(states, weight, bias)
        torch.softmax(probabilities, -1, out=probabilities)
        places = torch.arange(len(targets), device=targets.device), targets
        picked = probabilities[places]
        # The gradient with respect to the logits is the probabilities minus the one-hot target.
        probabilities[places] = picked - 1  # scatter_ would copy all of them to float32
        ctx.save_for_backward(states, weight, probabilities)
        exact = picked.float()
        return -exact.clamp_min(torch.finfo(exact.dtype).tiny).log()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor | None, None]:
        states, weight, errors = ctx.saved_tensors
        scale = gradients[0][:, None]  # applied to the narrow side of each product
        for_weight = errors.T @ (states * scale).to(errors.dtype)
        for_bias = (scale.T.to(errors.dtype) @ errors)[0] if ctx.needs_input_grad[2] else None
        return (errors @ weight) * scale, for_weight, for_bias, None
