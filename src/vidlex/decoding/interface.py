"""What a search needs from a captioner."""

from collections.abc import Sequence
from typing import Protocol

from torch import Tensor

from vidlex.text.vocabulary import BOS, PAD, UNK

BANNED = [PAD, UNK, BOS]
"""No search says these."""


class Decoder[State](Protocol):
    """A generator whose cache is a value that the caller owns.

    A state holds the same number of hypotheses, its width, for each clip. They share whatever
    depends on the clip alone.
    """

    def start(self, features: Sequence[Tensor]) -> State:
        """Encode one (clips, rows, width) tensor a stream. Each clip has one empty hypothesis."""

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        """Feed (clips, width) tokens, and return the (clips, width, vocabulary) next logits."""

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        """Keep these clips, and of each the hypotheses in (kept clips, new width) `parents`."""
