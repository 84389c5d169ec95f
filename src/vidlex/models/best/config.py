"""The best recipe's settings."""

from dataclasses import dataclass

from vidlex.core.errors import require_positive
from vidlex.nn.transformer import check_sizes


@dataclass(frozen=True)
class Config:
    width: int = 256
    layers: int = 2
    heads: int = 4
    dropout: float = 0.1
    input_dropout: float = 0.3
    rows: int = 8
    scene_words: int = 12
    grades: int = 5  # 1 treats all captions alike
    repeats: bool = True  # whether beam search may say a content word twice
    consensus: bool = True  # the run then holds the training captions
    candidates: int = 48  # that consensus draws for a clip

    def __post_init__(self) -> None:
        require_positive(self, "layers", "grades", "candidates")
        check_sizes(self.width, self.heads, self.rows, self.dropout, self.input_dropout)
        if self.scene_words < 0 or self.width % 2:
            raise ValueError("scene_words must be at least 0, and width even")
