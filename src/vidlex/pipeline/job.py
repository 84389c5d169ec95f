"""What every training notebook loads and stores."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import torch

from vidlex.core.corpus import SPLITS
from vidlex.core.device import best_device, fast_dtype
from vidlex.core.files import file_digest, fingerprint, write_json
from vidlex.data.outputs import coco_results
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.training.captioner import Captioner
from vidlex.training.captioning import Split, generate
from vidlex.training.config import DecodingConfig, LoopConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.model import VideoModel


class Job[Config: LoopConfig]:
    """One run in the making: its data, its checkpoint and its folder."""

    def __init__(
        self,
        workspace: Workspace,
        method: str,
        variant: str,
        seed: int,
        streams: list[str],
        config: Config,
    ) -> None:
        self.workspace, self.method, self.seed, self.config = workspace, method, seed, config
        self.name = run_name(method, variant, seed)
        self.device = best_device()
        self.stores = workspace.stores(streams)
        self.widths = [store.width for store in self.stores.values()]
        self.clips = list(map(workspace.corpus().clips, SPLITS))
        self._checkpoint: Path | None = None

    def checkpoint(self, model: VideoModel, *inputs: str) -> Path:
        """A path outside the stage's outputs, which DVC deletes before it starts.

        It is named after all that training depends on, with any further folders in `inputs`, so
        that a changed run never resumes an old one.
        """
        workspace, package = self.workspace, Path(__file__).parents[1]
        files = [workspace.input("corpus.json"), workspace.input("vocabulary.json")]
        for folder in (
            *(store.folder for store in self.stores.values()),
            *map(workspace.input, inputs),
        ):
            files += sorted(folder.iterdir())
        for part in ("models", "training", "decoding", "text"):
            files += sorted((package / part).rglob("*.py"))
        setup = [self.name, torch.__version__, self.device.type, workspace.in_pipeline]
        settings = [asdict(model.config), asdict(self.config)]
        name = fingerprint(setup, settings, [file_digest(file) for file in files])
        self._checkpoint = workspace.cache / "checkpoints" / f"{name}.safetensors"
        return self._checkpoint

    def describe(self, model: VideoModel) -> dict[str, object]:
        mixed = self.config.mixed_precision
        return {
            "device": torch.cuda.get_device_name() if self.device.type == "cuda" else "CPU",
            "precision": str(fast_dtype(self.device) if mixed else torch.float32),
            "parameters": sum(weights.numel() for weights in model.parameters()),
        }

    def store(self, model: VideoModel, history: list[dict[str, float]], **outputs: object) -> None:
        """Write the run's folder, with the model's output on each split."""
        folder = self.workspace.output(self.name)
        recipes = {name: store.recipe for name, store in self.stores.items()}
        trained = asdict(self.config) | {"seed": self.seed} | self.describe(model)
        Run(self.method, model, recipes, getattr(self.config, "beam", 0), trained).save(folder)
        write_json(folder / "history.json", history, indent=1)
        for split, output in outputs.items():
            write_json(folder / f"{split}.json", output, indent=0)
        if self._checkpoint:
            self._checkpoint.unlink(missing_ok=True)


class CaptionJob(Job[DecodingConfig]):
    @cached_property
    def splits(self) -> list[Split]:
        """Training, validation and test clips, each with their features on the device."""
        features = ClipFeatures.load(self.stores, self.device, *self.clips)
        return list(zip(self.clips, features, strict=True))

    def decode(self, model: Captioner, split: Split) -> list[dict[str, str]]:
        return coco_results(split[0], generate(model, split[1], self.config.beam))
