"""What training and decoding expect of a clip captioner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn

from vidlex.device import put
from vidlex.models.base import Method
from vidlex.models.layers import word_losses
from vidlex.text.vocabulary import PAD


class Reading(NamedTuple):
    """How a model takes a fixed number of rows from one stream.

    - `parts`: one row from each equal part; at random in training.
    - `even`: evenly spaced from the first row to the last.
    - `set`: up to that many rows, perhaps none. A (clips, rows) mask of the real ones follows them,
      on the host.
    """

    how: Literal["parts", "even", "set"]
    rows: int


class Packed(NamedTuple):
    """Several captions of a clip end to end in one row, so that the clip is encoded once.

    Each tensor is (clips, length), and on the host: indices are worked out there, so that a step
    never waits for a GPU.
    """

    tokens: Tensor
    targets: Tensor  # the next token, or PAD where there is none
    positions: Tensor  # counted from each caption's BOS
    captions: int
    usual_length: float | None = None  # targets in an average caption of the whole training set
    supervision: Any = None  # whatever else a method learns from, caption by caption

    def starts(self) -> Tensor:
        """True at each caption's BOS."""
        return (self.positions == 0) & (self.tokens != PAD)

    def inputs(self, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
        """For a Transformer: tokens, positions, and a (clips, 1, length, length) attention bias,
        which is 0 where a token may read another, of its own past."""
        positions = put(self.positions, device)
        slots = torch.arange(positions.shape[1], device=device)
        back = slots[:, None] - slots
        hidden = (back < 0) | (back > positions[..., None])
        return put(self.tokens, device), positions, torch.where(hidden, -torch.inf, 0.0)[:, None]

    def targets_at(self, offset: int) -> Tensor:
        """The target `offset` places on in the same caption, or PAD."""
        same_caption = self.positions.roll(-offset, 1) == self.positions + offset
        slots = torch.arange(self.tokens.shape[1]) + offset
        inside = same_caption & (slots >= 0) & (slots < len(slots)) & (self.tokens != PAD)
        return self.targets.roll(-offset, 1).where(inside, PAD)


class Captioner[State](Method, ABC):
    """One set of weights, with a teacher-forced path and the step path of a `Decoder`."""

    head: nn.Linear  # from a state to the vocabulary's logits
    readings: list[Reading]  # one for each stream
    once: Tensor | None = None  # marks the words that beam search may not repeat in a caption
    reads_eos: bool = False  # whether `losses` also wants each caption's EOS as an input

    @abstractmethod
    def losses(self, features: Sequence[Tensor], batch: Packed) -> dict[str, Tensor]:
        """Named terms, of which `loss` is the one to minimise."""

    @abstractmethod
    def states(self, start: State, batch: Packed) -> Tensor:
        """The (clips, length, width) inputs of `head`, under teacher forcing."""

    @abstractmethod
    def start(self, features: Sequence[Tensor]) -> State: ...

    @abstractmethod
    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]: ...

    @abstractmethod
    def select(self, state: State, clips: Tensor, parents: Tensor) -> State: ...

    def reconsider(self, features: Sequence[Tensor], likeliest: list[str]) -> list[str]:
        """The caption to say for each clip, given the one that beam search found."""
        return likeliest

    def token_losses(self, start: State, batch: Packed, banned: Sequence[int] = ()) -> Tensor:
        """−log P of each target that is not PAD, in reading order, if `banned` cannot be said."""
        real = (batch.targets.flatten() != PAD).nonzero()[:, 0]
        real, targets = put(torch.stack([real, batch.targets.flatten()[real]]), self.device)
        states = self.states(start, batch).flatten(0, 1).index_select(0, real)
        bias: Tensor | None = self.head.bias
        if banned:
            bias = self.head.weight.new_zeros(self.head.out_features) if bias is None else bias
            bias = bias.index_fill(0, put(torch.tensor(banned), self.device), -torch.inf)
        return word_losses(states, self.head.weight, targets, bias)
