"""The settings of the training loop."""

from dataclasses import dataclass

from vidlex.errors import require_positive


@dataclass(frozen=True)
class TrainingConfig:
    """The defaults are RSFD's released schedule."""

    epochs: int = 50
    batch_size: int = 64  # captions
    captions_per_row: int = 4  # of one clip, sharing one pass of the encoder
    learning_rate: float = 5e-4
    learning_rate_decay: float = 0.9  # a factor for each epoch, down to a tenth of the rate
    weight_decay: float = 5e-4  # coupled L2, as in plain Adam
    gradient_clip: float = 5.0  # for each element
    mixed_precision: bool = True  # where the device has bfloat16
    beam: int = 5

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "batch_size", "captions_per_row", "beam")
        require_positive(self, "learning_rate", "learning_rate_decay", "gradient_clip")
        if self.weight_decay < 0:
            raise ValueError("weight_decay must be at least 0")

    def rate(self, epoch: int) -> float:
        return self.learning_rate * max(0.1, self.learning_rate_decay**epoch)
