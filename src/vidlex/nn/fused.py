"""SigLIP's Transformer layers for inference on a CPU, with oneDNN called directly."""

from typing import Any

import torch
from torch import Tensor, nn

from vidlex.core.device import has_onednn

USUAL_ROWS = 2048  # a hint for the weights' layout; any number works
SCORES_AT_ONCE = 2**20  # of attention, so that they stay in the cache


def _packed(*maps: nn.Linear, scale: float = 1.0) -> tuple[Tensor, Tensor]:
    """Several maps as one, laid out once as the kernel reads them. `scale` applies to the first."""
    weight, bias = torch.cat([m.weight for m in maps]), torch.cat([m.bias for m in maps])
    for values in (weight, bias):
        values[: maps[0].out_features] *= scale
    return torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS), bias


class FusedLayer(nn.Module):
    """The activation and both residual sums happen inside the products, while in the cache."""

    @torch.no_grad()
    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention = layer.self_attn
        self.heads = attention.num_heads
        self.first_norm, self.second_norm = layer.layer_norm1, layer.layer_norm2
        maps = attention.q_proj, attention.k_proj, attention.v_proj
        self.project = _packed(*maps, scale=attention.scale)
        self.out, self.widen = _packed(attention.out_proj), _packed(layer.mlp.fc1)
        self.narrow = _packed(layer.mlp.fc2)

    def _attend(self, projected: Tensor) -> Tensor:
        """On rows this short, plain products take half the time of the fused CPU kernel."""
        heads = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        queries, keys, values = heads.contiguous()
        scores = queries @ keys.mT
        return (torch.softmax(scores, -1, out=scores) @ values).transpose(1, 2)

    def forward(self, x: Tensor, *_: object, **__: object) -> Tensor:
        """No mask is read: SigLIP attends to its padding."""
        product, x = torch.ops.mkldnn._linear_pointwise, x.contiguous()
        projected = product(self.first_norm(x), *self.project, "none", [], "")
        parts = projected.split(max(1, SCORES_AT_ONCE // (self.heads * x.shape[1] ** 2)))
        mixed = torch.cat([self._attend(part) for part in parts]).flatten(2)
        x = product.binary(mixed, x, *self.out, "add")
        hidden = product(self.second_norm(x), *self.widen, "gelu", [], "tanh")
        result: Tensor = product.binary(hidden, x, *self.narrow, "add")
        return result


def fuse(tower: Any) -> None:
    """Replace the layers of one of SigLIP's two sides, where that is possible."""
    if has_onednn(tower.device) and tower.config.hidden_act == "gelu_pytorch_tanh":
        for number in range(len(layers := tower.encoder.layers)):
            layers[number] = FusedLayer(layers[number])
