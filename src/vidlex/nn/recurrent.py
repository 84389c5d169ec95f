"""Running recurrent layers. On a CPU, torch has no fused kernel for unequal lengths."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.nn.linear import linear, working_dtype

type Steps = Callable[[Tensor], tuple[Tensor, ...]]
"""From a bias to each time step's projected inputs, with that bias added."""


def run_rnn(rnn: nn.RNNBase, x: Tensor) -> Tensor:
    """A layer's states, in float32 on a GPU.

    Autocast would run cuDNN in float16 even when asked for bfloat16, and small gradients would
    then round to zero.
    """
    with torch.autocast("cuda", enabled=False):
        states: Tensor = rnn(x.float() if x.is_cuda else x)[0]
    return states


class StepMatrix:
    """A matrix that is applied at every time step, and whose gradient is then one product.

    Autograd would make a gradient of the matrix's full size for each step, and add them up.
    """

    def __init__(self, weight: Tensor) -> None:
        self._pairs: list[tuple[Tensor, Tensor]] = []
        self._weight = _Collect.apply(weight.to(working_dtype(weight)), self._pairs)

    def __call__(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2).to(self._weight.dtype)
        result: Tensor = _Step.apply(rows, self._weight, self._pairs).unflatten(0, x.shape[:-1])
        return result


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, pairs: list) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.pairs = pairs
        return F.linear(x, weight)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        x, weight = ctx.saved_tensors
        ctx.pairs.append((gradients[0], x))
        return gradients[0] @ weight, None, None


class _Collect(torch.autograd.Function):
    """Its backward pass runs after that of every step."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, pairs: list) -> Tensor:
        ctx.set_materialize_grads(False)
        ctx.pairs = pairs
        return weight.view_as(weight)

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor, None]:
        spare = -sum(len(x) for _, x in ctx.pairs) % 64
        sides = zip(*ctx.pairs, strict=True)
        errors, inputs = (torch.cat([*s, s[0].new_zeros(spare, s[0].shape[1])]) for s in sides)
        ctx.pairs.clear()
        return errors.T @ inputs, None


def both_ways(
    rnn: nn.LSTM | nn.GRU, table: Tensor, rows: np.ndarray, lengths: np.ndarray
) -> Tensor:
    """The mean of a bidirectional layer's two states at each token.

    Sequences lie end to end, and token n is `table[rows[n]]`. A repeated word is projected once.
    """
    order = np.argsort(-lengths, kind="stable")
    times, ranks = np.nonzero(np.arange(lengths.max())[:, None] < lengths[order])
    ends, sizes = lengths.cumsum()[order][ranks], np.bincount(times)
    passes = {"": ends - lengths[order][ranks] + times, "_reverse": ends - 1 - times}

    def take(values: Tensor, index: np.ndarray) -> Tensor:
        return values.index_select(0, put(index, table.device))

    if table.is_cuda:
        with torch.autocast("cuda", enabled=False):  # see `run_rnn`
            inputs = take(table, rows[passes[""]]).float()
            output, _ = rnn(nn.utils.rnn.PackedSequence(inputs, torch.from_numpy(sizes)))
        return take(output.data.unflatten(1, (2, -1)).mean(1), passes[""].argsort())

    def one_way(suffix: str, tokens: np.ndarray) -> Tensor:
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        weight, recurrent, *biases = (getattr(rnn, f"{name}_l0{suffix}") for name in names)

        def steps(bias: Tensor) -> tuple[Tensor, ...]:
            return take(linear(table, weight, bias), rows[tokens]).split(sizes.tolist())

        states = _CELLS[rnn.mode](steps, StepMatrix(recurrent), biases[0], biases[1])
        return take(torch.cat(states), tokens.argsort())

    forward, backward = (one_way(suffix, tokens) for suffix, tokens in passes.items())
    return (forward + backward) / 2


def _recurrence(matrix: StepMatrix, hidden: Tensor, count: int) -> Tensor:
    """Rounded up to a few batch sizes, since a CPU builds new kernels for each new shape."""
    return matrix(F.pad(hidden[:count], (0, 0, 0, -count % 16)))[:count]


def _lstm(project: Steps, matrix: StepMatrix, input_bias: Tensor, bias: Tensor) -> list[Tensor]:
    steps = project(input_bias + bias)
    states: list[Tensor] = []
    cell = steps[0].new_zeros(len(steps[0]), 1)
    for gates in steps:
        gates = gates + _recurrence(matrix, states[-1], len(gates)) if states else gates
        write, keep, candidate, show = gates.chunk(4, 1)
        cell = torch.addcmul(keep.sigmoid() * cell[: len(gates)], write.sigmoid(), candidate.tanh())
        states.append(show.sigmoid() * cell.tanh())
    return states


def _gru(project: Steps, matrix: StepMatrix, input_bias: Tensor, bias: Tensor) -> list[Tensor]:
    steps = project(input_bias)
    states = [steps[0].new_zeros(len(steps[0]), len(bias) // 3)]
    for gates in steps:
        past = _recurrence(matrix, states[-1], len(gates)) + bias.to(gates.dtype)
        new, old = gates.chunk(3, 1), past.chunk(3, 1)
        candidate = torch.addcmul(new[2], (new[0] + old[0]).sigmoid(), old[2]).tanh()
        states.append(candidate.lerp(states[-1][: len(gates)], (new[1] + old[1]).sigmoid()))
    return states[1:]


_CELLS = {"LSTM": _lstm, "GRU": _gru}
