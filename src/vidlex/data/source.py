"""The settings that say where a study's data comes from."""

from dataclasses import dataclass
from typing import Literal

from vidlex.core.errors import require_positive


@dataclass(frozen=True)
class ToyConfig:
    videos: int = 1200
    captions: int = 8  # for each event
    max_events: int = 1

    def __post_init__(self) -> None:
        require_positive(self, "videos", "captions", "max_events")


@dataclass(frozen=True)
class Source:
    layout: Literal["own", "msrvtt", "msvd", "activitynet", "youcook2"] = "own"
    folder: str | None = None  # inside VIDLEX_DATA, or absolute
    generate: ToyConfig | None = None
    download: tuple[str, ...] = ()  # fetched when the folder does not exist
    captions: str | None = None  # own: the caption file, where the folder has several
    splits: Literal["full", "1k-A"] = "full"  # msrvtt
    language: str = "English"  # of msvd's video_corpus.csv, and of VATEX
    seed: int = 0  # of generated data, and of any split that the files do not give

    def __post_init__(self) -> None:
        if (self.folder is None) == (self.generate is None):
            raise ValueError("give either folder or generate")
