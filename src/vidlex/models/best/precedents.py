"""Training clips and their captions, kept inside a model so that decoding can consult them."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from vidlex.metrics.cider import CiderD, Tokens


class Precedents(nn.Module):
    vectors: Tensor  # (clips, width), of unit length
    captions: Tensor  # the bytes of a JSON list, since a run stores nothing but tensors

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(0, dtype=torch.float16))
        self.register_buffer("captions", torch.zeros(0, dtype=torch.uint8))
        self.register_load_state_dict_pre_hook(Precedents._make_room)

    def _make_room(self, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
        self._hold(state[f"{prefix}vectors"], state[f"{prefix}captions"])

    def _hold(self, vectors: Tensor, captions: Tensor) -> None:
        self.vectors, self.captions = vectors.to(self.vectors), captions.to(self.captions)
        vars(self).pop("cider", None)

    def fill(self, vectors: Tensor, captions: Sequence[Sequence[Tokens]]) -> None:
        content = bytearray(json.dumps(captions, separators=(",", ":")).encode())
        self._hold(vectors, torch.frombuffer(content, dtype=torch.uint8))

    @cached_property
    def cider(self) -> CiderD:
        return CiderD(json.loads(self.captions.cpu().numpy().tobytes()))

    def nearest(self, vectors: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """For each of the unit `vectors`, the cosines and the numbers of the most similar clips."""
        return (vectors @ self.vectors.float().T).topk(min(count, len(self.vectors)))
