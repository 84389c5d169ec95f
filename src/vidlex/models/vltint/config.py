"""VLTinT's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vidlex.core.errors import require_positive
from vidlex.nn.transformer import check_sizes
from vidlex.training.config import DecodingConfig


@dataclass(frozen=True)
class Config:
    """The defaults are the released sizes. Each modality names its streams, and is off without."""

    environment: Sequence[str] = ()
    agents: str | None = None  # detections; only people count, where the detector marks them
    scene: str | None = None  # frames, each of which is matched with the training words
    width: int = 768
    word_width: int = 512
    layers: int = 3
    heads: int = 12
    dropout: float = 0.1
    rows: int = 98  # snippets of an event, at most
    elements: int = 35  # agents, and scene words, of a snippet
    attention: Literal["hybrid", "soft", "hard"] = "hybrid"
    decoder: Literal["tint", "mart", "transformer"] = "tint"
    memory: int = 16  # earlier events that a sentence can consult
    repetition_weight: float = 0.1
    contrastive_weight: float = 1.0
    text_width: int = 384  # of the sentence encoder behind the contrastive loss

    def __post_init__(self) -> None:
        require_positive(self, "word_width", "layers", "elements", "memory", "text_width")
        check_sizes(self.width, self.heads, self.rows, self.dropout)
        if self.width % 2:
            raise ValueError("width must be even")
        if min(self.repetition_weight, self.contrastive_weight) < 0:
            raise ValueError("repetition_weight and contrastive_weight must be at least 0")
        if not self.streams:
            raise ValueError("give at least one of environment, agents and scene")

    @property
    def streams(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.environment, self.agents, self.scene])))


@dataclass(frozen=True)
class ParagraphConfig(DecodingConfig):
    batch_size: int = 16  # sentences
    learning_rate: float = 1e-4
    schedule: Literal["exponential", "cosine"] = "cosine"
    warmup_steps: int = 500
    weight_decay: float = 0.0
    gradient_clip: float = 1.0
    average: float = 0.9999
    beam: int = 1
