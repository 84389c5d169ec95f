"""RSFD, as the reports speak of it."""

from vidlex.models.registry import About
from vidlex.models.rsfd.config import Config


def label(config: Config, usual: Config) -> str:
    parts = []
    if config.fad:
        parts.append("FAD (count rule)" if config.rule == "count" else "FAD")
    if config.window > 1:
        parts.append(f"DSS {config.window}")
    return f"RSFD {' + '.join(parts) or 'baseline'}"


ABOUT = About(
    "RSFD",
    "RSFD adds two things to a small Transformer captioner: FAD blends rare words' embeddings into "
    "common words', and DSS has each state predict its neighbours, within the window after its "
    "name.",
    label,
    [
        ("RSFD", "MSR-VTT", "CIDEr", 53.1, "Recalled, unverified"),
        ("AR-B, RSFD's baseline", "MSR-VTT", "CIDEr", 49.1, "Recalled, unverified"),
    ],
)
