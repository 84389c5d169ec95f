"""Targets for training: frozen embeddings of a caption's nouns, predicate and whole text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from vidlex.core.device import put
from vidlex.core.errors import VidlexError
from vidlex.core.files import read_versioned, write_versioned
from vidlex.training.preparation import Preparation

FORMAT = 1


@dataclass(frozen=True)
class TargetSettings(Preparation):
    encoder: str  # of sentences: a hub name, a folder, or `hashed`
    phrases: str | None = None  # a file with each caption's nouns and predicate; else spaCy's

    def data_files(self) -> list[str]:
        return [self.phrases] if self.phrases else []

    def pretrained_models(self) -> list[str]:
        return [] if self.encoder == "hashed" else [self.encoder]

    def needs_parser(self) -> bool:
        return not self.phrases


class Supervision(NamedTuple):
    """Unit-length text embeddings for a batch's captions, in reading order."""

    nouns: Tensor  # (captions, most nouns, text width), padded
    noun_counts: np.ndarray  # (captions,)
    predicate: Tensor  # (captions, text width)
    sentence: Tensor


@dataclass
class Targets:
    strings: list[str]  # each distinct string once
    embeddings: np.ndarray  # (strings, width) float16
    captions: dict[str, list[int]]  # the strings that are its sentence, predicate and nouns

    @classmethod
    def build(
        cls,
        phrases: Mapping[str, tuple[Sequence[str], str]],
        embed: Callable[[Sequence[str]], np.ndarray],
    ) -> Self:
        """From each caption's nouns and predicate."""
        places: dict[str, int] = {}
        captions = {
            caption: [places.setdefault(s, len(places)) for s in (caption, predicate, *nouns)]
            for caption, (nouns, predicate) in phrases.items()
        }
        return cls(list(places), embed(list(places)).astype(np.float16), captions)

    def nouns(self, caption: str) -> list[str]:
        return [self.strings[place] for place in self.captions[caption][2:]]

    def supervisor(self, device: torch.device) -> Callable[[Sequence[str]], Supervision]:
        table = torch.from_numpy(self.embeddings).to(device)

        def supervise(captions: Sequence[str]) -> Supervision:
            rows = [self.captions[caption] for caption in captions]
            most = max(map(len, rows))
            index = put(np.array([row + [0] * (most - len(row)) for row in rows]), device)
            found = torch.nn.functional.embedding(index, table).float()
            counts = np.array([len(row) - 2 for row in rows])
            return Supervision(found[:, 2:], counts, found[:, 1], found[:, 0])

        return supervise

    def sentences(self, device: torch.device) -> Callable[[Sequence[str]], Tensor]:
        supervise = self.supervisor(device)
        return lambda captions: supervise(captions).sentence

    def save(self, folder: Path) -> None:
        fields = {"strings": self.strings, "captions": self.captions}
        write_versioned(folder / "index.json", FORMAT, fields)
        np.save(folder / "embeddings.npy", self.embeddings)

    @classmethod
    def load(cls, folder: Path, width: int | None = None) -> Self:
        """`width` is that of the model which is to learn from them."""
        fields = read_versioned(folder / "index.json", FORMAT)
        embeddings = np.load(folder / "embeddings.npy", allow_pickle=False)
        if width not in (None, embeddings.shape[1]):
            raise VidlexError(
                f"Set the model's text_width to the encoder's, {embeddings.shape[1]}."
            )
        return cls(**fields, embeddings=embeddings)
