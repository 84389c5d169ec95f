"""HMN in a study: it also learns from embeddings of each caption's nouns, predicate and text."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from vidlex.models.captioner import CaptionMethod, read_splits
from vidlex.models.hmn.config import Config
from vidlex.models.hmn.model import Model
from vidlex.models.method import StudyData, require_frames
from vidlex.training.captioning import Likelihood
from vidlex.training.config import TrainingConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.preparation import Preparation
from vidlex.training.targets import Targets, TargetSettings
from vidlex.video.stream import Stream

SAMPLE = 1000  # training clips, at most, on which the entity queries are compared


class Method(CaptionMethod):
    def check(self, config: Config, streams: Mapping[str, Stream]) -> None:
        if len(streams) != 3:
            raise ValueError("HMN reads three streams, in this order: context, motion, objects")
        require_frames(streams, list(streams)[:2])

    def preparations(self, config: Config) -> dict[str, type[Preparation]]:
        return {"targets": TargetSettings}

    def objective(self, model: Model, training: TrainingConfig, data: StudyData) -> Likelihood:
        train, val = read_splits(data, "train", "val")
        targets = Targets.load(data.prepared("targets"), model.config.text_width)
        return Likelihood(model, training, train, val, targets.supervisor(data.device))

    def diagnose(self, model: Model, data: StudyData) -> dict[str, Any]:
        if "entity" not in model.config.levels or model.config.queries < 2:
            return {}
        train = data.clips["train"]
        [features] = ClipFeatures.load(data.stores, data.device, train[:: len(train) // SAMPLE + 1])
        return {"query likeness": round(query_likeness(model, features), 4)}


def query_likeness(model: Model, features: ClipFeatures) -> float:
    """The mean cosine between two different entity queries' guesses at one clip."""
    guesses = entity_guesses(model, features).cpu()
    different = ~torch.eye(guesses.shape[1], dtype=torch.bool)
    return (guesses @ guesses.mT)[:, different].mean().item()


@torch.inference_mode()
def entity_guesses(model: Model, features: ClipFeatures) -> Tensor:
    """Each query's unit-length guess at a noun: (clips, queries, text width)."""
    rows = features(np.arange(len(features)), model.readings)
    return F.normalize(model.eval().encoder(rows)["entity"].text, dim=-1)
