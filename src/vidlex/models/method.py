"""What the pipeline and the commands ask of a method."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch

from vidlex.core.corpus import Clip
from vidlex.core.files import Migration
from vidlex.core.tasks import PARAGRAPHS, RETRIEVAL
from vidlex.text.vocabulary import Vocabulary
from vidlex.training.config import LoopConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.loop import Objective
from vidlex.training.preparation import Preparation
from vidlex.video.rows import Rows
from vidlex.video.store import FeatureStore
from vidlex.video.stream import Stream

type Embed = Callable[[Sequence[str]], np.ndarray]


@dataclass
class StudyData:
    """All that a method may read of a study."""

    clips: dict[str, list[Clip]]  # by split
    stores: dict[str, FeatureStore]  # the streams that the model reads, in its order
    vocabulary: Vocabulary
    device: torch.device
    cache: Path
    prepared: Callable[[str], Path]  # gives the folder of a preparation

    @property
    def widths(self) -> list[int]:
        return [store.width for store in self.stores.values()]


class Method(ABC):
    """`config` is always an instance of the method's `Config`, and `model` of its `Model`."""

    task: ClassVar[str]
    Training: ClassVar[type[LoopConfig]]  # the settings of its training

    decoding_settings: ClassVar[tuple[str, ...]] = ()
    """The fields of `Config` that an arm may change without training again."""

    migrations: ClassVar[tuple[Migration, ...]] = ()
    """Append one when you remove or rename a field of `Config`, or add one whose default is not
    what older runs did. It turns a stored run's settings into the new ones."""

    def __init__(self, name: str, config_class: type, model_class: type) -> None:
        self.name, self.Config, self.Model = name, config_class, model_class

    def streams(self, config: Any, listed: Sequence[str]) -> list[str]:
        """The streams that the model reads, given those that the study lists for it."""
        if not listed:
            raise ValueError("streams is missing")
        return list(listed)

    def check(self, config: Any, streams: Mapping[str, Stream]) -> None:  # noqa: B027
        """Raise a ValueError if the model cannot read these streams."""

    def preparations(self, config: Any) -> dict[str, type[Preparation]]:
        """The preparations that training needs, each with the class of its settings."""
        return {}

    def build(self, config: Any, data: StudyData) -> Any:
        """An untrained model on the device, with whatever it takes from the training data."""
        return self.Model(config, data.widths, data.vocabulary).to(data.device)

    @abstractmethod
    def objective(self, model: Any, training: Any, data: StudyData) -> Objective:
        """The batches, losses and validation score that the training loop asks for."""

    @abstractmethod
    def outputs(self, model: Any, training: Any, data: StudyData, split: str) -> Any:
        """The model's captions, paragraphs or ranks for a split, as JSON."""

    def diagnose(self, model: Any, data: StudyData) -> dict[str, Any]:
        """Facts about a trained model that the reports need, as JSON.

        A sentence under `idle` says that the arm's mechanism did nothing, and why. No claim
        about that arm then counts as tested.
        """
        return {}


class RetrievalMethod(Method):
    task = RETRIEVAL

    @abstractmethod
    def require_known(self, model: Any, words: Sequence[str]) -> None:
        """Raise a VidlexError if the model can make nothing of a query."""

    @abstractmethod
    def searcher(self, model: Any, frames: ClipFeatures, embed: Embed) -> Embed:
        """A function from any sentences to their (sentences, clips) scores."""

    def choices(self, prepared: Callable[[str], Path]) -> Sequence[Any]:
        """The `Choice` items of the binary selection test, which the baselines take too."""
        return []


class ParagraphMethod(Method):
    task = PARAGRAPHS

    @abstractmethod
    def describe(self, model: Any, events: Sequence[Mapping[str, Rows]], beam: int) -> list[str]:
        """A sentence for each event of one video, from each stream's rows inside it."""


def require_frames(streams: Mapping[str, Stream], names: Sequence[str]) -> None:
    for name in names:
        if streams[name].kind.detects:
            raise ValueError(f"{name} holds detections, and frames are needed")
