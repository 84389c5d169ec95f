"""Where a study's notebooks read and write."""

import os
import shutil
from pathlib import Path

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError
from vidlex.pipeline.study import load_params
from vidlex.text.vocabulary import Vocabulary
from vidlex.video.store import FeatureStore

IN_PIPELINE = "VIDLEX_IN_PIPELINE"  # set by the runner, for its kernel alone


def project_root() -> Path:
    """JupyterLab starts a kernel in the notebook's folder, and DVC in the project's."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "params.yaml").exists():
            return folder
    raise VidlexError(f"There is no params.yaml in {Path.cwd()} or above it.")


def run_name(method: str, variant: str, seed: int) -> str:
    return f"models/{method}/{variant}-{seed}"


class Workspace:
    """A study's settings and files. Run by hand, a notebook writes under scratch/ only."""

    def __init__(self, study: str) -> None:
        self.name = study
        self.root = project_root()
        self.params = load_params(self.root / "params.yaml")
        self.settings = self.params.study(study)
        self.in_pipeline = IN_PIPELINE in os.environ
        self._out = self.root if self.in_pipeline else self.root / "scratch"
        self.cache = Path(os.environ.get("VIDLEX_CACHE") or self.root / ".cache")

    def input(self, name: str) -> Path:
        """What an earlier stage wrote: the pipeline's copy, or else one made by hand."""
        for base in (self.root, self._out):
            if (path := base / "runs" / self.name / name).exists():
                return path
        raise VidlexError(
            f"runs/{self.name}/{name} does not exist yet. Run `dvc repro`, or the notebooks "
            "before this one."
        )

    def output(self, name: str, under: str = "runs") -> Path:
        """A path to write to, cleared of what an earlier run left there."""
        path = self._out / under / self.name / name
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def data_folder(self) -> Path:
        """Where the study's real data should be."""
        base = Path(os.environ.get("VIDLEX_DATA") or "data/raw").expanduser()
        return (self.root / base / Path(self.settings.data.folder or "").expanduser()).resolve()

    def corpus(self) -> Corpus:
        return Corpus.load(self.input("corpus.json"))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.input("vocabulary.json"))

    def stores(self, streams: list[str]) -> dict[str, FeatureStore]:
        return {name: FeatureStore(self.input(f"features/{name}")) for name in streams}
