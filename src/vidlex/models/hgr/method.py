"""HGR in a study: it reads each caption as a role graph, and ranks clips."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vidlex.core.errors import VidlexError, some
from vidlex.metrics.retrieval import Choice
from vidlex.models.hgr.config import Config, RankingConfig
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.model import Model
from vidlex.models.hgr.objective import Ranking, query_encoder, trained_scorer
from vidlex.models.hgr.preparation import Graphs, GraphSettings, parsed_roles
from vidlex.models.method import Embed, RetrievalMethod, StudyData, require_frames
from vidlex.training.features import ClipFeatures
from vidlex.training.preparation import Preparation
from vidlex.training.retrieval import frame_blocks, outcome, read_frames
from vidlex.training.word_placement import start_word_table
from vidlex.video.frozen_text import FrozenText
from vidlex.video.stream import Stream


class Method(RetrievalMethod):
    Training = RankingConfig

    def check(self, config: Config, streams: Mapping[str, Stream]) -> None:
        require_frames(streams, list(streams))
        if config.frozen and not next(iter(streams.values())).kind.embeds_images:
            raise ValueError(
                "frozen needs the appearance features of an image-text model as the first stream"
            )

    def preparations(self, config: Config) -> dict[str, type[Preparation]]:
        return {"graphs": GraphSettings}

    def build(self, config: Config, data: StudyData) -> Model:
        model = Model(config, data.widths, data.vocabulary)
        if model.levels and (embed := _text_side(data)):
            start_word_table(model.text.embedding, data.vocabulary, embed)
        return model.to(data.device)

    def objective(self, model: Model, training: RankingConfig, data: StudyData) -> Ranking:
        train, val = (
            (data.clips[split], read_frames(data.stores, data.clips[split], data.device))
            for split in ("train", "val")
        )
        graphs = Graphs.load(data.prepared("graphs"))
        encode = query_encoder(model, graphs.by_text, _text_side(data))
        return Ranking(model, training, train, val, encode)

    def outputs(self, model: Model, training: object, data: StudyData, split: str) -> Any:
        """Test clips are also ranked by each level alone, and put to the binary selection test."""
        clips, graphs = data.clips[split], Graphs.load(data.prepared("graphs"))
        encode = query_encoder(model, graphs.by_text, _text_side(data))
        score = trained_scorer(model, read_frames(data.stores, clips, data.device), encode)
        if split != "test":
            return outcome(score, clips)
        return outcome(score, clips, graphs.choices, model.levels if len(model.levels) > 1 else ())

    def choices(self, prepared: Callable[[str], Path]) -> list[Choice]:
        return Graphs.load(prepared("graphs")).choices

    def require_known(self, model: Model, words: Sequence[str]) -> None:
        if not model.space and not any(word in model.vocabulary.ids for word in words):
            raise VidlexError(
                f"The model knows none of the query's words: {some(words)}. Without a model, "
                "search takes any words."
            )

    def searcher(self, model: Model, frames: ClipFeatures, embed: Embed) -> Embed:
        gallery = Gallery(model, frame_blocks(frames, model.readings))

        def search(texts: Sequence[str]) -> np.ndarray:
            graphs = {text: Graph.build(roles) for text, roles in parsed_roles(texts).items()}
            return gallery.scores(query_encoder(model, graphs, embed)(texts))

        return search


def _text_side(data: StudyData) -> FrozenText:
    """Of the image-text model that made the first stream."""
    return FrozenText(next(iter(data.stores.values())).recipe, data.cache)
