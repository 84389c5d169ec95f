"""The settings of one stream of features."""

from dataclasses import dataclass
from typing import Any, Literal

SIGLIP = "google/siglip2-base-patch16-224"
DEFAULT_MODELS = {
    "appearance": SIGLIP,
    "motion": "microsoft/xclip-base-patch32",
    "objects": "facebook/detr-resnet-50",
    "text": SIGLIP,
}
DETECTORS = ("objects", "regions")  # whose rows are things in a frame, not frames
MAX_FRAMES = 128


@dataclass(frozen=True)
class Stream:
    """With both `extractor` and `file`, the extractor computes only what the file lacks."""

    extractor: (
        Literal["appearance", "motion", "objects", "text", "scene", "blobs", "regions"] | None
    ) = None
    model: str | None = None  # a hub name or a folder
    frames: int | None = None  # sampled from each clip: 2 for objects and regions, otherwise 8
    file: str | None = None  # HDF5 or a folder of .npy files, inside the data set's folder

    def __post_init__(self) -> None:
        if not (self.extractor or self.file):
            raise ValueError("give an extractor, a file of features, or both")
        if self.model and self.extractor not in DEFAULT_MODELS:
            raise ValueError(f"only these extractors take a model: {', '.join(DEFAULT_MODELS)}")
        if self.frames is not None and not 1 <= self.frames <= MAX_FRAMES:
            raise ValueError(f"frames must be from 1 to {MAX_FRAMES}")
        if self.file and self.extractor in (*DETECTORS, "text"):
            raise ValueError(f"the {self.extractor} extractor cannot continue a file of features")

    def recipe(self) -> dict[str, Any]:
        """The settings with defaults filled in, so that a later change of default is harmless."""
        return {
            "extractor": self.extractor,
            "model": self.model or DEFAULT_MODELS.get(self.extractor or ""),
            "frames": self.frames or (2 if self.extractor in DETECTORS else 8),
        }
