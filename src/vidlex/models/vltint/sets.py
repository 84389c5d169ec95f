"""Turning a set of vectors into one: the set fuser, and the Hybrid Attention Mechanism.

A batch of sets is a table of `items` and a (sets, most) index of `members`, with −1 for none. No
work is done on absent members, and an item in several sets is projected once.
"""

import torch
from torch import Tensor, nn

from vidlex.models.vltint.config import Config
from vidlex.nn.attention import attend
from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear


class AddNorm(nn.Module):
    """LayerNorm(x + Dropout(Linear(y)))."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.linear = Linear(config.width, config.width)
        self.dropout = Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        result: Tensor = self.norm(x + self.dropout(self.linear(y)))
        return result


class SetFuser(nn.Module):
    """The paper's G: one Transformer block over a set, then its mean."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.project = Linear(config.width, 3 * config.width)
        self.hidden = Linear(config.width, config.width)
        self.attended, self.fed = AddNorm(config), AddNorm(config)

    def _among(self, projected: Tensor, size: int) -> Tensor:
        """Attention within each run of `size` rows."""
        queries, keys, values = projected.view(
            -1, size, 3, self.heads, projected.shape[1] // (3 * self.heads)
        ).unbind(2)
        if size == 1:
            return values.flatten(0, 1).flatten(1)
        if size == 2:  # a softmax of two scores is a sigmoid of their difference
            (key, other_key), (value, other_value) = keys.split(1, 1), values.split(1, 1)
            scores = (queries * (key - other_key)).sum(-1, keepdim=True) * keys.shape[-1] ** -0.5
            share = scores.sigmoid().to(value.dtype)
            return torch.addcmul(other_value, share, value - other_value).flatten(0, 1).flatten(1)
        # Many tiny products of ever new shapes: a CPU does them faster in float32.
        dtype = torch.float32 if projected.is_cpu else projected.dtype
        with torch.autocast("cpu", enabled=False):
            mixed = attend(*(x.transpose(1, 2).to(dtype) for x in (queries, keys, values)))
        return mixed.transpose(1, 2).flatten(0, 1).flatten(1).to(projected.dtype)

    def _block(self, x: Tensor, mixed: Tensor) -> Tensor:
        y = self.attended(x, mixed)
        z: Tensor = self.fed(y, nn.functional.gelu(self.hidden(y)))
        return z

    def together(self, *vectors: Tensor) -> Tensor:
        """Each argument is (sets, width), and gives every set one member."""
        x = torch.stack(vectors, 1).flatten(0, 1)
        z = self._block(x, self._among(self.project(x), len(vectors)))
        return z.unflatten(0, (-1, len(vectors))).mean(1)

    def forward(self, items: Tensor, members: Tensor) -> Tensor:
        sizes, order = (members >= 0).sum(1).sort(stable=True)
        sets, columns = (members[order] >= 0).nonzero(as_tuple=True)
        if not len(sets):
            return items.new_zeros(len(members), items.shape[1])
        rows = members[order[sets], columns]  # set after set, smallest first
        distinct, places = rows.unique(return_inverse=True)
        projected = self.project(items.index_select(0, distinct)).index_select(0, places)
        runs = projected.split([size * n for size, n in enumerate(sizes.bincount().tolist())])
        mixed = torch.cat([self._among(run, size) for size, run in enumerate(runs) if len(run)])
        return _means(self._block(items.index_select(0, rows), mixed), order[sets], members)


def _means(rows: Tensor, sets: Tensor, members: Tensor) -> Tensor:
    totals = rows.new_zeros(len(members), rows.shape[1], dtype=torch.float32)
    totals = totals.index_add(0, sets, rows.float())
    return (totals / (members >= 0).sum(1, keepdim=True).clamp_min(1)).to(rows.dtype)


class HybridAttention(nn.Module):
    """Keep the members that stand out when added to a reference, then fuse those."""

    def __init__(self, config: Config, referenced: bool = True) -> None:
        super().__init__()
        self.selects = referenced and config.attention != "soft"
        self.fuser = SetFuser(config) if referenced and config.attention != "hard" else None

    @torch.no_grad()
    def select(self, items: Tensor, members: Tensor, reference: Tensor | None) -> Tensor:
        """`members`, less those whose softmax of ‖item + reference‖ is below the average."""
        if reference is None or not self.selects or members.shape[1] < 2:
            return members
        valid = members >= 0
        sets, columns = valid.nonzero(as_tuple=True)
        sums = items.index_select(0, members[sets, columns]).add_(reference.index_select(0, sets))
        norms = torch.full(members.shape, -torch.inf, device=items.device)
        norms[sets, columns] = torch.linalg.vector_norm(sums, dim=1, dtype=torch.float32)
        # The best member has weight exactly 1, so rounding cannot drop it.
        weights = (norms - norms.amax(1, keepdim=True)).exp()
        keep = weights * valid.sum(1, keepdim=True) >= weights.sum(1, keepdim=True)
        return members.where(keep & valid, -1)

    def forward(self, items: Tensor, members: Tensor, reference: Tensor | None) -> Tensor:
        """(sets, width); 0 for an empty set."""
        members = self.select(items, members, reference)
        if self.fuser:
            fused: Tensor = self.fuser(items, members)
            return fused
        sets, columns = (members >= 0).nonzero(as_tuple=True)
        return _means(items.index_select(0, members[sets, columns]), sets, members)
