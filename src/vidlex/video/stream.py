"""The settings of one stream of features."""

from dataclasses import dataclass
from typing import Any

from vidlex.video.extractor import EXTRACTORS, Kind, kind_of

MAX_FRAMES = 128


@dataclass(frozen=True)
class Stream:
    """With both `extractor` and `file`, the extractor computes only what the file lacks."""

    extractor: str | None = None  # a name in EXTRACTORS
    model: str | None = None  # a hub name or a folder
    frames: int | None = None  # sampled from each clip: 2 for objects and regions, otherwise 8
    file: str | None = None  # HDF5 or a folder of .npy files, inside the data set's folder

    def __post_init__(self) -> None:
        if not (self.extractor or self.file):
            raise ValueError("give an extractor, a file of features, or both")
        if self.extractor is not None and self.extractor not in EXTRACTORS:
            raise ValueError(f"extractor must be one of {', '.join(EXTRACTORS)}")
        if self.model and not self.kind.model:
            names = ", ".join(name for name, kind in EXTRACTORS.items() if kind.model)
            raise ValueError(f"only these extractors take a model: {names}")
        if self.frames is not None and not 1 <= self.frames <= MAX_FRAMES:
            raise ValueError(f"frames must be from 1 to {MAX_FRAMES}")
        if self.file and (self.kind.detects or self.kind.reads_captions):
            raise ValueError(f"the {self.extractor} extractor cannot continue a file of features")

    @property
    def kind(self) -> Kind:
        return kind_of(self.extractor)

    def recipe(self) -> dict[str, Any]:
        """The settings with defaults filled in, so that a later change of default is harmless."""
        return {
            "extractor": self.extractor,
            "model": self.model or self.kind.model,
            "frames": self.frames or self.kind.frames,
        }
