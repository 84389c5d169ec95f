"""A study's role graphs, and the items of its binary selection test."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Self

from vidlex.core.corpus import Clip
from vidlex.core.files import read_versioned, write_versioned
from vidlex.metrics.retrieval import Choice
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.roles.alterations import Alterer
from vidlex.models.hgr.roles.labeller import label
from vidlex.models.hgr.roles.reader import read_roles, spelling, with_our_tokens
from vidlex.models.hgr.roles.spans import Labelled, Role
from vidlex.text.tokens import plain
from vidlex.training.preparation import Preparation

FORMAT = 1


@dataclass(frozen=True)
class GraphSettings(Preparation):
    roles: str | None = None  # a file of semantic roles; spaCy parses the captions that it lacks
    seed: int = 0  # of the altered captions

    def data_files(self) -> list[str]:
        return [self.roles] if self.roles else []

    def needs_parser(self) -> bool:
        return not self.roles


def given_roles(path: Path, texts: Iterable[str]) -> dict[str, Labelled]:
    """The plain `texts` for which the file has a usable frame."""
    known = {spelling(s.words): s for s in map(with_our_tokens, read_roles(path)) if s.usable()}
    return {text: known[key] for text in texts if (key := spelling([text])) in known}


def parsed_roles(texts: Sequence[str]) -> dict[str, Labelled]:
    return dict(zip(texts, label([text.split() for text in texts]), strict=True))


def make_choices(
    train: Sequence[Clip], test: Sequence[Clip], roles: Mapping[str, Labelled], seed: int
) -> tuple[list[Choice], dict[str, Labelled]]:
    """At most one item for each test clip and kind, and the altered captions with their roles."""
    alter = Alterer(roles[plain(text)] for clip in train for text in clip.captions)
    choices, altered = [], {}
    for number, clip in enumerate(test):
        texts = list(map(plain, clip.captions))
        sentences = [roles[text] for text in texts]
        taken = {*texts, *(sentence.text for sentence in sentences)}
        for kind, (place, new) in alter(sentences, taken, Random(f"{seed}/{clip.id}")).items():
            choices.append(Choice(number, kind, texts[place], new.text))
            altered[new.text] = new
    return choices, altered


@dataclass
class Graphs:
    by_text: dict[str, Graph]
    choices: list[Choice]

    def save(self, folder: Path) -> None:
        write_versioned(folder / "graphs.json", FORMAT, vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = read_versioned(folder / "graphs.json", FORMAT)
        graphs = {
            text: Graph(words, [Role(*r) for r in actions], [Role(*r) for r in entities], links)
            for text, (words, actions, entities, links) in fields["by_text"].items()
        }
        return cls(graphs, [Choice(*choice) for choice in fields["choices"]])
