"""Small parts that several Transformers share."""

import torch
from torch import Tensor, nn

from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear


def feed_forward(width: int, dropout: float) -> nn.Module:
    widen, narrow = Linear(width, 4 * width), Linear(4 * width, width)
    return nn.Sequential(widen, nn.ReLU(), Dropout(dropout), narrow)


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """(..., width) position codes, with sines on the even channels."""
    angles = positions[..., None] * 1e4 ** (
        -torch.arange(0, width, 2, device=positions.device) / width
    )
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(-2)


def check_sizes(width: int, heads: int, rows: int, *dropouts: float) -> None:
    """The limits that every method's settings share."""
    if min(width, heads) < 1 or width % heads:
        raise ValueError("width must be a multiple of heads, and both above 0")
    if rows < 2:
        raise ValueError("rows must be at least 2")
    if not all(0 <= dropout < 1 for dropout in dropouts):
        raise ValueError("dropout must be at least 0 and below 1")
