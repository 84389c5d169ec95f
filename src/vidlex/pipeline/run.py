"""A trained model's folder: weights, vocabulary, settings and the recipes of its features."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from vidlex.core.errors import VidlexError, some
from vidlex.core.files import read_versioned, write_versioned
from vidlex.models.registry import find_method
from vidlex.text.vocabulary import Vocabulary
from vidlex.video.store import migrate_recipe

FORMAT = 2


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    recipes = {name: migrate_recipe(recipe) for name, recipe in stored["recipes"].items()}
    return stored | {"recipes": recipes, "migrations": 0}


@dataclass
class Run:
    """A trained run. `vidlex.load` opens one."""

    method: str
    model: Any
    recipes: dict[str, dict[str, Any]]  # for each stream that the model reads, in its order
    beam: int  # 0 for a model that writes nothing
    trained: dict[str, Any]  # the training settings, seed and hardware
    folder: Path | None = None  # that it was loaded from

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary: Vocabulary = self.model.vocabulary
        return vocabulary

    @property
    def settings(self) -> dict[str, Any]:
        """The `streams`, `model` and `training` settings, as the run recorded them."""
        model = self._stored(self.folder)["model"] if self.folder else asdict(self.model.config)
        return {"streams": list(self.recipes), "model": model, "training": self.trained}

    @property
    def history(self) -> list[dict[str, float]]:
        """Each epoch's losses and validation score. A packaged run has none."""
        return self._json("history") or []

    @property
    def outputs(self) -> dict[str, Any]:
        """Its captions, paragraphs or ranks for `val` and `test`. A packaged run has none."""
        return {split: found for split in ("val", "test") if (found := self._json(split))}

    def _json(self, name: str) -> Any:
        path = self.folder and self.folder / f"{name}.json"
        return json.loads(path.read_bytes()) if path and path.exists() else None

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder / "vocabulary.json")
        weights = {name: tensor.cpu() for name, tensor in self.model.state_dict().items()}
        save_file(weights, folder / "model.safetensors")
        stored = {
            "method": self.method,
            "model": asdict(self.model.config),
            "migrations": len(find_method(self.method).migrations),  # that `model` has had
            "widths": self.model.widths,
            "recipes": self.recipes,
            "beam": self.beam,
            "trained": self.trained,
        }
        write_versioned(folder / "run.json", FORMAT, stored)

    @classmethod
    def load(cls, folder: Path, device: torch.device | str = "cpu") -> Self:
        if not (folder / "run.json").is_file():
            raise VidlexError(
                f"{folder} is not a run: it has no run.json. Runs are at "
                "runs/<study>/models/<method>/<variant>-<seed>. If only a run's record is here, "
                "`dvc repro -f -s train@<method>/<variant>-<seed>` trains it again."
            )
        try:
            stored = cls._stored(folder)
            method = find_method(stored["method"])
            vocabulary = Vocabulary.load(folder / "vocabulary.json")
            model = method.Model(method.Config(**stored["model"]), stored["widths"], vocabulary)
            model.load_state_dict(load_file(folder / "model.safetensors"))
            parts = stored["recipes"], stored["beam"], stored["trained"]
        except (OSError, SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
            raise VidlexError(f"{folder}: the run is damaged: {error}") from None
        return cls(method.name, model.to(device).eval(), *parts, folder)

    @staticmethod
    def _stored(folder: Path) -> dict[str, Any]:
        """run.json, with the model's settings brought up to today's `Config`."""
        stored = read_versioned(folder / "run.json", FORMAT, {1: _from_format_1})
        method = find_method(stored["method"])
        if stored["migrations"] > len(method.migrations):
            raise VidlexError(f"{folder} was made by a later version of {method.name}. Upgrade it.")
        for migrate in method.migrations[stored["migrations"] :]:
            stored["model"] = migrate(stored["model"])
        if gone := stored["model"].keys() - {field.name for field in fields(method.Config)}:
            raise VidlexError(
                f"{folder} was trained with the setting {some(sorted(gone))}, which {method.name} "
                "no longer has. The method needs a migration: see docs/new-method.md."
            )
        return stored
