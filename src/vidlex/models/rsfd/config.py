"""RSFD's settings."""

from dataclasses import dataclass
from typing import Literal

from vidlex.core.errors import require_positive
from vidlex.nn.transformer import check_sizes
from vidlex.text.frequency import FrequencyConfig


@dataclass(frozen=True)
class Config:
    """The defaults are the released sizes."""

    width: int = 512
    layers: int = 1
    heads: int = 8
    dropout: float = 0.5
    rows: int = 8
    fad: bool = True
    rule: Literal["ratio", "count"] = "ratio"
    gamma: float = FrequencyConfig.gamma
    delta: float = FrequencyConfig.delta
    count_share: float = FrequencyConfig.count_share
    window: int = 5  # 1 turns DSS off
    dss_weight: float = 0.3
    dss_sampling: bool = True  # each state predicts one neighbour a step, and not all

    def __post_init__(self) -> None:
        require_positive(self, "layers", "window", "gamma", "delta", "count_share")
        check_sizes(self.width, self.heads, self.rows, self.dropout)
        if self.window % 2 == 0:
            raise ValueError("window must be odd")
        if self.dss_weight < 0:
            raise ValueError("dss_weight must be at least 0")

    @property
    def thresholds(self) -> FrequencyConfig:
        return FrequencyConfig(self.gamma, self.delta, self.count_share)
