"""VLTinT, as the reports speak of it."""

from vidlex.models.registry import About
from vidlex.models.vltint.config import Config


def label(config: Config, usual: Config) -> str:
    """A modality that the whole study lacks is not named."""
    modalities = ("environment", "agents", "scene")
    lacks = [name for name in modalities if getattr(usual, name) and not getattr(config, name)]
    weights = {"repetition": config.repetition_weight, "contrastive": config.contrastive_weight}
    if config.decoder != "tint" and not any(weights.values()):
        name = "MART" if config.decoder == "mart" else "Transformer"
    else:
        name = "VLTinT with MART's decoder" if config.decoder == "mart" else "VLTinT"
        if config.attention != "hybrid":
            name += f", {config.attention} attention"
        if config.decoder == "transformer":
            lacks.append("memory")
        lacks += [f"{loss} loss" for loss, weight in weights.items() if not weight]
    return f"{name} without {', '.join(lacks)}" if lacks else name


ABOUT = About(
    "VLTinT",
    "VLTinT and MART remember earlier events, and the Transformer sees each alone.",
    label,
    [
        ("VLTinT", "ActivityNet, ae-test", "CIDEr", 31.1, "Papers with Code"),
        ("MART", "ActivityNet, ae-test", "CIDEr", 22.2, "Recalled, unverified"),
    ],
)
