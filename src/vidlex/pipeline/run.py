"""A trained model's folder: weights, vocabulary, settings and the recipes of its features."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from vidlex.core.errors import VidlexError
from vidlex.core.files import read_versioned, write_versioned
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.models.registry import method_module, task_of
from vidlex.text.vocabulary import Vocabulary
from vidlex.training.model import VideoModel

FORMAT = 1
_COMMANDS = {CAPTIONS: "caption", RETRIEVAL: "search", PARAGRAPHS: "describe"}


@dataclass
class Run[M: VideoModel]:
    method: str
    model: M
    recipes: dict[str, dict[str, Any]]  # for each stream that the model reads, in its order
    beam: int  # 0 for a model that writes nothing
    trained: dict[str, Any]  # how it was made: for the record only

    def save(self, folder: Path) -> None:
        self.model.vocabulary.save(folder / "vocabulary.json")
        weights = {name: tensor.cpu() for name, tensor in self.model.state_dict().items()}
        save_file(weights, folder / "model.safetensors")
        fields = vars(self) | {"model": asdict(self.model.config), "widths": self.model.widths}
        write_versioned(folder / "run.json", FORMAT, fields)

    @classmethod
    def load(
        cls, folder: Path, device: torch.device | str = "cpu", task: str | None = None
    ) -> Self:
        if not (folder / "run.json").is_file():
            raise VidlexError(
                f"{folder} is not a run: it has no run.json. Runs are at "
                "runs/<study>/models/<method>/<variant>-<seed>."
            )
        fields = read_versioned(folder / "run.json", FORMAT)
        if task and (found := task_of(fields.get("method", ""))) != task:
            raise VidlexError(
                f"{folder} is a run for {found}, which `vidlex {_COMMANDS[found]}` uses. "
                f"`vidlex {_COMMANDS[task]}` needs one for {task}."
            )
        vocabulary = Vocabulary.load(folder / "vocabulary.json")
        try:
            method = method_module(fields["method"])
            model = method.Model(method.Config(**fields["model"]), fields.pop("widths"), vocabulary)
            model.load_state_dict(load_file(folder / "model.safetensors"))
        except (OSError, SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
            raise VidlexError(f"{folder}: the run is damaged: {error}") from None
        return cls(**fields | {"model": model.to(device).eval()})
