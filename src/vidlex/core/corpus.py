"""The one schema that every data set is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple, Self

from vidlex.core.files import read_versioned, write_versioned

FORMAT = 1
SPLITS = ("train", "val", "test")

type Span = tuple[float, float] | None
"""Start and end in seconds, or None for the whole video."""


@dataclass
class Event:
    """A stretch of video and its alternative captions."""

    captions: list[str]
    span: Span = None

    @property
    def start(self) -> float:
        """In seconds. An event without a span is the whole video."""
        return self.span[0] if self.span else 0


@dataclass
class Video:
    id: str
    split: str
    events: list[Event]
    file: str | None = None  # relative to the data set's folder
    digest: str | None = None  # of the file's content
    duration: float | None = None
    query: str | None = None  # the one retrieval query that a benchmark fixes for this video
    paragraphs: list[str] = field(default_factory=list)  # references for the whole video


class Clip(NamedTuple):
    """An event as a clip captioner sees it: on its own."""

    id: str
    video: Video
    span: Span
    captions: list[str]


def in_time_order(clips: Sequence[Clip]) -> list[list[Clip]]:
    """Each video's clips, by start time."""
    videos = groupby(clips, lambda clip: clip.video.id)
    return [sorted(group, key=lambda clip: clip.span[0] if clip.span else 0) for _, group in videos]


@dataclass
class Finding:
    """Something wrong with one item, and what was done. It never quotes a caption."""

    kind: str
    item: str
    action: Literal["repaired", "left out"]
    detail: str = ""


@dataclass
class Corpus:
    videos: list[Video]
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how the splits depart from the official ones
    listed: dict[str, int] = field(default_factory=dict)  # videos per split before the audit

    def split(self, name: str) -> list[Video]:
        return [video for video in self.videos if video.split == name]

    def clips(self, split: str) -> list[Clip]:
        return [
            Clip(video.id if e.span is None else f"{video.id}#{n}", video, e.span, e.captions)
            for video in self.split(split)
            for n, e in enumerate(video.events, 1)
        ]

    def captions_by_video(self, split: str) -> list[list[str]]:
        return [[text for e in video.events for text in e.captions] for video in self.split(split)]

    def coverage(self) -> dict[str, dict[str, int]]:
        """For each split, how many videos the annotations list and what is left to use."""
        return {
            split: {
                "listed videos": self.listed.get(split, 0),
                "videos": len(self.split(split)),
                "clips": len(self.clips(split)),
                "captions": sum(map(len, self.captions_by_video(split))),
            }
            for split in SPLITS
        }

    def save(self, path: Path) -> None:
        videos = [vars(v) | {"events": [vars(e) for e in v.events]} for v in self.videos]
        findings = [vars(finding) for finding in self.findings]
        write_versioned(path, FORMAT, vars(self) | {"videos": videos, "findings": findings})

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = read_versioned(path, FORMAT)
        for video in fields["videos"]:
            video["events"] = [
                Event(e["captions"], e["span"] and tuple(e["span"])) for e in video["events"]
            ]
        fields["videos"] = [Video(**video) for video in fields["videos"]]
        fields["findings"] = [Finding(**finding) for finding in fields["findings"]]
        return cls(**fields)
