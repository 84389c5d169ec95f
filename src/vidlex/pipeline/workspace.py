"""Where a study's files are."""

import os
import shutil
from pathlib import Path

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError
from vidlex.pipeline.project import project_root
from vidlex.text.vocabulary import Vocabulary
from vidlex.video.store import FeatureStore

STEP_KEY = "VIDLEX_STEP_KEY"  # set by the runner, for its kernel alone


def run_folder(arm: str, seed: int) -> str:
    return f"models/{arm}-{seed}"


def clear(path: Path) -> None:
    """Make room at a path of our own. Of a link, only the link is removed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)


class Workspace:
    """Run by hand, a notebook writes under scratch/ only."""

    def __init__(self, study: str) -> None:
        self.name = study
        self.root = project_root()
        self.runs = self.root / "runs" / study  # large, and made again at will
        self.kept = self.root / "studies" / study  # small, and meant to last
        self.cache = self.root / (os.environ.get("VIDLEX_CACHE") or ".cache")
        self._out = self.root if STEP_KEY in os.environ else self.root / "scratch"

    @property
    def file(self) -> Path:
        """The study's params.yaml. The default study's is at the top of the project."""
        own = self.kept / "params.yaml"
        return own if own.exists() else self.root / "params.yaml"

    def input(self, name: str) -> Path:
        """What an earlier stage wrote: the pipeline's copy, or else one made by hand."""
        for base in (self.root, self._out):
            if (path := base / "runs" / self.name / name).exists():
                return path
        raise VidlexError(
            f"runs/{self.name}/{name} does not exist yet. Run `make study STUDY={self.name}`, or "
            "the notebooks before this one."
        )

    def output(self, name: str, under: str = "runs") -> Path:
        """A path to write to, cleared of what an earlier run left there."""
        clear(path := self.place(name, under))
        return path

    def place(self, name: str, under: str = "runs") -> Path:
        """A path to write to, as it is."""
        return self._out / under / self.name / name

    def corpus(self) -> Corpus:
        return Corpus.load(self.input("corpus.json"))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.input("vocabulary.json"))

    def stores(self, streams: list[str]) -> dict[str, FeatureStore]:
        return {name: FeatureStore(self.input(f"features/{name}")) for name in streams}
