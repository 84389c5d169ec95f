"""One run in the making: what its notebook loads and stores."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from vidlex.core.corpus import SPLITS
from vidlex.core.device import best_device, fast_dtype
from vidlex.core.files import write_json
from vidlex.models.method import Method, StudyData
from vidlex.models.registry import find_method
from vidlex.pipeline.run import Run
from vidlex.pipeline.stage import Stage
from vidlex.pipeline.workspace import STEP_KEY, Workspace, run_folder
from vidlex.training.config import SelfCriticalConfig


def study_data(workspace: Workspace, streams: list[str]) -> StudyData:
    corpus = workspace.corpus()
    return StudyData(
        clips={split: corpus.clips(split) for split in SPLITS},
        stores=workspace.stores(streams),
        vocabulary=workspace.vocabulary(),
        device=best_device(),
        cache=workspace.cache,
        prepared=workspace.input,
    )


class Job(Stage):
    def __init__(self, study: str, arm: str, seed: int) -> None:
        super().__init__(study, f"train/{arm}-{seed}")
        self.arm, self.seed = arm, seed
        self.method: Method = find_method(arm.partition("/")[0])
        self.config: Any = self.setting("model", self.method.Config)
        kind = SelfCriticalConfig if self.settings["tuned"] else self.method.Training
        self.training: Any = self.setting("training", kind)
        self.data = study_data(self, self.settings["streams"])

    def build(self) -> Any:
        """The untrained model of this arm and seed."""
        torch.manual_seed(self.seed)
        return self.method.build(self.config, self.data)

    def origin(self) -> Run:
        """The run that this arm starts from."""
        return Run.load(self.input(run_folder(self.settings["origin"], self.seed)))

    def build_from(self, origin: Run) -> Any:
        """This arm's model, with the origin's weights. What only its decoding uses is made anew."""
        model = self.build()
        own, trained = model.state_dict(), origin.model.state_dict()
        model.load_state_dict({name: trained.get(name, own[name]) for name in own})
        return model.eval()

    @property
    def checkpoint(self) -> Path | None:
        """Named by the step's key, so that a changed run never resumes an old one.

        A notebook that is run by hand has none, since its cells may differ from the saved ones.
        """
        if STEP_KEY not in os.environ:
            return None
        folder = self.cache / "checkpoints" / os.environ[STEP_KEY]
        return folder / f"{self.data.device.type}.safetensors"

    def describe(self, model: Any) -> dict[str, object]:
        device = self.data.device
        precision = fast_dtype(device) if self.training.mixed_precision else torch.float32
        return {
            "device": torch.cuda.get_device_name() if device.type == "cuda" else "CPU",
            "threads": torch.get_num_threads(),
            "precision": str(precision),
            "parameters": sum(weights.numel() for weights in model.parameters()),
        }

    def outputs(self, model: Any) -> dict[str, Any]:
        """What the model makes of the validation and the test split."""
        return {
            split: self.method.outputs(model, self.training, self.data, split)
            for split in ("val", "test")
        }

    def store(self, model: Any, history: list[dict[str, float]], outputs: dict[str, Any]) -> None:
        """Write the run's folder."""
        diagnostics = self.method.diagnose(model, self.data)
        recipes = {name: store.recipe for name, store in self.data.stores.items()}
        trained = asdict(self.training) | {"seed": self.seed} | self.describe(model)
        folder = self.output(run_folder(self.arm, self.seed))
        beam = getattr(self.training, "beam", 0)
        Run(self.method.name, model, recipes, beam, trained).save(folder)
        write_json(folder / "history.json", history, indent=1)
        write_json(folder / "diagnostics.json", diagnostics)
        for split, output in outputs.items():
            write_json(folder / f"{split}.json", output, indent=0)
