"""HGR, as the reports speak of it."""

from vidlex.models.hgr.config import Config
from vidlex.models.registry import About


def label(config: Config, usual: Config) -> str:
    if not config.graph:
        return "Frozen start, no hierarchy" if config.frozen else "VSE++"
    name = "HGR as released" if config.form == "released" else "HGR"
    if config.frozen:
        name = f"Frozen start + {name}"
    parts = ("graph_attention", "roles", "video_hierarchy")
    lacks = ", ".join(part.replace("_", " ") for part in parts if not getattr(config, part))
    return f"{name} without {lacks}" if lacks else name


ABOUT = About(
    "HGR",
    "HGR matches a caption's role graph with the frames, and VSE++ one sentence vector. A frozen "
    "start begins from the image-text model that made the features.",
    label,
    [
        ("HGR", "MSR-VTT, all 2,990 clips", "rsum", 172.4, "Recalled, unverified"),
        ("VSE++", "MSR-VTT, all 2,990 clips", "rsum", 118.3, "Recalled, unverified"),
    ],
)
