"""HMN's settings."""

from dataclasses import dataclass
from typing import Literal

from vidlex.core.errors import require_positive
from vidlex.nn.transformer import check_sizes

type Level = Literal["entity", "predicate", "sentence"]


@dataclass(frozen=True)
class Config:
    """The defaults are the released sizes and weights for MSR-VTT."""

    width: int = 512
    heads: int = 8
    dropout: float = 0.1  # in the Transformer layers
    input_dropout: float = 0.5  # where features enter each module
    rows: int = 15  # of context and of motion
    objects: int = 20  # at most
    queries: int = 9
    object_layers: int = 3
    query_layers: int = 3
    text_width: int = 384  # of the sentence encoder that made the targets
    without: Level | None = None  # leaves out that module, and its loss
    entity_weight: float = 0.1
    predicate_weight: float = 6.9
    sentence_weight: float = 6.9
    generator: Literal["lstm", "transformer"] = "lstm"
    word_width: int = 300  # LSTM only
    layers: int = 6  # Transformer only

    def __post_init__(self) -> None:
        require_positive(self, "objects", "queries", "object_layers", "query_layers")
        require_positive(self, "text_width", "word_width", "layers")
        check_sizes(self.width, self.heads, self.rows, self.dropout, self.input_dropout)
        if self.width % 2:
            raise ValueError("width must be even")
        if min(self.entity_weight, self.predicate_weight, self.sentence_weight) < 0:
            raise ValueError("a loss weight must be at least 0")

    @property
    def levels(self) -> list[str]:
        return [level for level in ("entity", "predicate", "sentence") if level != self.without]

    @property
    def level_rows(self) -> dict[str, int]:
        """How many rows each module gives the generator: one for each query, or for each frame."""
        counts = {"entity": self.queries, "predicate": self.rows, "sentence": self.rows}
        return {level: counts[level] for level in self.levels}

    @property
    def level_texts(self) -> dict[str, int]:
        """How many text embeddings each module predicts."""
        counts = {"entity": self.queries, "predicate": 1, "sentence": 1}
        return {level: counts[level] for level in self.levels}
