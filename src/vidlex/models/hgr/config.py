"""HGR's settings."""

from dataclasses import dataclass
from typing import Literal

from vidlex.core.errors import require_positive
from vidlex.nn.transformer import check_sizes
from vidlex.training.config import LoopConfig


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's form at the released sizes."""

    width: int = 1024
    word_width: int = 300
    rows: int = 20  # frames, at most
    dropout: float = 0.2
    # `released` has a GRU, one normalised graph layer, and another node score.
    form: Literal["paper", "released"] = "paper"
    graph: bool = True  # without it, this is VSE++
    graph_attention: bool = True
    roles: bool = True
    video_hierarchy: bool = True
    margin: float = 0.2
    frozen: bool = False  # start from the image-text model that made the features
    graph_weight: float = 0.25  # of the three levels, when they are added to that

    def __post_init__(self) -> None:
        require_positive(self, "word_width", "margin")
        check_sizes(self.width, 1, self.rows, self.dropout)


@dataclass(frozen=True)
class RankingConfig(LoopConfig):
    batch_size: int = 128
    learning_rate: float = 1e-4
    learning_rate_decay: float = 1.0
    weight_decay: float = 0.0
    captions_per_row: int = 4  # of one clip, sharing one encoding of it
    easy_epochs: int = 1  # the first ones, in which all negatives count and not only the hardest

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "captions_per_row")
