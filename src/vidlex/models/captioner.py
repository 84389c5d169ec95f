"""What the training loop and a stored run expect of a clip captioner.

A method is a module of this package with a `Config` dataclass and a `Model(Captioner)`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from vidlex.text.vocabulary import PAD, Vocabulary


class Packed(NamedTuple):
    """Several captions of a clip end to end in one row, so that the clip is encoded once.

    Each tensor is (clips, length).
    """

    tokens: Tensor
    targets: Tensor  # the next token, or PAD where there is none
    positions: Tensor  # counted from each caption's BOS
    captions: int

    def attention_bias(self) -> Tensor:
        """(clips, 1, length, length): 0 where a token may read another, of its own past."""
        slots = torch.arange(self.tokens.shape[1], device=self.tokens.device)
        back = slots[:, None] - slots
        hidden = (back < 0) | (back > self.positions[..., None])
        return torch.where(hidden, -torch.inf, 0.0)[:, None]

    def targets_at(self, offset: int) -> Tensor:
        """The target `offset` places on in the same caption, or PAD."""
        same_caption = self.positions.roll(-offset, 1) == self.positions + offset
        slots = torch.arange(self.tokens.shape[1], device=self.tokens.device) + offset
        inside = same_caption & (slots >= 0) & (slots < len(slots)) & (self.tokens != PAD)
        return self.targets.roll(-offset, 1).where(inside, PAD)


class Captioner[State](nn.Module, ABC):
    """Besides `losses`, it has the three operations of `decoding.interface.Decoder`."""

    rows: int  # feature rows that it reads from each stream
    reads_eos: bool = False  # whether training also feeds it each caption's EOS

    def __init__(self, config: Any, widths: Sequence[int], vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.widths = list(widths)
        self.vocabulary = vocabulary

    @abstractmethod
    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """Named terms, of which `loss` is the one to minimise."""

    @abstractmethod
    def start(self, features: Sequence[Tensor]) -> State: ...

    @abstractmethod
    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]: ...

    @abstractmethod
    def select(self, state: State, clips: Tensor, parents: Tensor) -> State: ...
