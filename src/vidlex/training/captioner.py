"""What training and decoding expect of a clip captioner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.nn.word_loss import word_losses
from vidlex.text.vocabulary import PAD
from vidlex.training.features import Reading
from vidlex.training.model import VideoModel
from vidlex.training.packing import Packed


class Captioner[State](VideoModel, ABC):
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
