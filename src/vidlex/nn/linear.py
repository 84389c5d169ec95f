"""Matrix products, with faster paths on a CPU."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.core.device import has_onednn

LARGE_PRODUCT = 2**24  # multiplications


def working_dtype(weight: Tensor) -> torch.dtype:
    device = weight.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, with two faster ways on a CPU.

    Large float32 products without a gradient go to oneDNN, which on some processors is twice as
    fast as the default library. In bfloat16 it builds new kernels for each new shape, so the rows
    of a (rows, width) input are padded to a few counts.
    """
    dtype, grain = working_dtype(weight), max(16, 2 ** (len(x).bit_length() - 4))
    large = x.numel() * len(weight) >= LARGE_PRODUCT and not torch.is_grad_enabled()
    if large and dtype == torch.float32 and has_onednn(x.device):
        product: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
        return product
    if not x.is_cpu or dtype != torch.bfloat16 or x.dim() != 2 or not len(x) % grain:
        return F.linear(x, weight, bias)
    return F.linear(F.pad(x.to(dtype), (0, 0, 0, -len(x) % grain)), weight, bias)[: len(x)]


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
