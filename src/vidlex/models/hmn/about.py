"""HMN, as the reports speak of it."""

from vidlex.models.hmn.config import Config
from vidlex.models.registry import About


def label(config: Config, usual: Config) -> str:
    name = "HMN" if config.generator == "lstm" else "HMN Transformer"
    return f"{name} without {config.without}" if config.without else name


ABOUT = About(
    "HMN",
    "HMN supervises its encoder with a caption's nouns, predicate and whole text.",
    label,
    [
        ("HMN", "MSR-VTT", "CIDEr", 51.5, "Its abstract"),
        ("HMN", "MSVD", "CIDEr", 104.0, "Its abstract"),
    ],
)
