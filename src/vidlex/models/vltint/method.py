"""VLTinT in a study: it reads whole videos, and writes a sentence for each event."""

from collections.abc import Mapping, Sequence
from typing import Any

from vidlex.data.outputs import activitynet_results
from vidlex.models.method import ParagraphMethod, StudyData, require_frames
from vidlex.models.vltint.config import Config, ParagraphConfig
from vidlex.models.vltint.model import Model
from vidlex.models.vltint.objective import Storytelling, read_stories
from vidlex.models.vltint.writing import write
from vidlex.training.preparation import Preparation
from vidlex.training.targets import Targets, TargetSettings
from vidlex.training.word_placement import place_scene_words
from vidlex.video.frozen_text import FrozenText
from vidlex.video.rows import Rows
from vidlex.video.stream import Stream


class Method(ParagraphMethod):
    Training = ParagraphConfig

    def streams(self, config: Config, listed: Sequence[str]) -> list[str]:
        if listed:
            raise ValueError("streams must be left out: the modalities name them")
        return config.streams

    def check(self, config: Config, streams: Mapping[str, Stream]) -> None:
        require_frames(streams, [name for name in (*config.environment, config.scene) if name])

    def preparations(self, config: Config) -> dict[str, type[Preparation]]:
        return {"targets": TargetSettings} if config.contrastive_weight else {}

    def build(self, config: Config, data: StudyData) -> Model:
        model = Model(config, data.widths, data.vocabulary).to(data.device)
        if config.scene:
            store, table = data.stores[config.scene], model.encoder.embedding
            embed = FrozenText(store.recipe, data.cache)
            placed = place_scene_words(data.vocabulary, table, data.clips["train"], store, embed)
            model.encoder.place_words(*placed)
        return model

    def objective(self, model: Model, training: ParagraphConfig, data: StudyData) -> Storytelling:
        train, val = (read_stories(model, data.stores, data.clips[s]) for s in ("train", "val"))
        sentences = None
        if model.config.contrastive_weight:
            targets = Targets.load(data.prepared("targets"), model.config.text_width)
            sentences = targets.sentences(data.device)
        return Storytelling(model, training, train, val, sentences)

    def outputs(self, model: Model, training: ParagraphConfig, data: StudyData, split: str) -> Any:
        stories = read_stories(model, data.stores, data.clips[split])
        paragraphs = write(model, [story.events for story in stories], training.beam)
        return activitynet_results([story.clips for story in stories], paragraphs)

    def describe(self, model: Model, events: Sequence[Mapping[str, Rows]], beam: int) -> list[str]:
        [sentences] = write(model, [[model.encoder.observe(rows) for rows in events]], beam)
        return sentences
