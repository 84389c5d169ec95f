"""The best recipe in a study: it takes statistics and precedents from the training clips."""

from collections.abc import Mapping

import numpy as np

from vidlex.models.best.config import Config
from vidlex.models.best.model import Model
from vidlex.models.best.objective import GradedLikelihood
from vidlex.models.captioner import CaptionMethod, read_splits
from vidlex.models.method import StudyData, require_frames
from vidlex.text.tokens import tokenize
from vidlex.training.config import TrainingConfig
from vidlex.training.word_placement import place_scene_words
from vidlex.video.frozen_text import FrozenText
from vidlex.video.stream import Stream


class Method(CaptionMethod):
    decoding_settings = ("repeats", "consensus", "candidates")

    def check(self, config: Config, streams: Mapping[str, Stream]) -> None:
        require_frames(streams, list(streams))

    def build(self, config: Config, data: StudyData) -> Model:
        model = Model(config, data.widths, data.vocabulary).to(data.device)
        [(clips, features)] = read_splits(data, "train")
        store = next(iter(data.stores.values()))
        embed = FrozenText(store.recipe, data.cache)
        vectors, _ = place_scene_words(data.vocabulary, model.head, clips, store, embed)
        frames = features(np.arange(len(clips)), model.readings)
        model.calibrate(frames, vectors)
        if model.precedents:
            captions = [[tokenize(text) for text in clip.captions] for clip in clips]
            model.precedents.fill(model.signature(frames), captions)
        return model

    def objective(
        self, model: Model, training: TrainingConfig, data: StudyData
    ) -> GradedLikelihood:
        train, val = read_splits(data, "train", "val")
        return GradedLikelihood(model, training, train, val)
