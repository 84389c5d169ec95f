"""RSFD in a study: it sorts the training words into frequency classes before it starts."""

from dataclasses import replace
from typing import Any

from vidlex.models.captioner import CaptionMethod
from vidlex.models.method import StudyData
from vidlex.models.rsfd.config import Config
from vidlex.models.rsfd.model import Model
from vidlex.text.frequency import tokens_by_video, word_classes


class Method(CaptionMethod):
    def build(self, config: Config, data: StudyData) -> Model:
        videos = tokens_by_video(data.clips["train"])
        classes = word_classes(videos, data.vocabulary, config.thresholds)
        vocabulary = replace(data.vocabulary, classes=classes)
        return Model(config, data.widths, vocabulary).to(data.device)

    def diagnose(self, model: Model, data: StudyData) -> dict[str, Any]:
        """The ids of the rare words, and of the host of each."""
        if not model.config.fad:
            return {}
        diffusion = model.diffusion
        if not len(diffusion.rare):
            return {"idle": "no word diffuses, since one frequency class is empty"}
        return {
            "rare": diffusion.rare.tolist(),
            "hosts": diffusion.hosts(model.embedding.weight).tolist(),
            "possible hosts": len(diffusion.common),
        }
