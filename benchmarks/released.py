"""The four methods at their released sizes, each with its objective on made-up data."""

from dataclasses import replace
from itertools import batched

import numpy as np
import torch
from inputs import made_up_clips, made_up_graph, random_features, vocabulary
from plain import PlainLikelihood, PlainRanking, PlainStorytelling, TorchCaptioner

from vidlex.core.corpus import Clip, Event, Video
from vidlex.core.vectors import unit
from vidlex.models import best, hgr, hmn, rsfd, vltint
from vidlex.models.best.objective import GradedLikelihood
from vidlex.models.hgr.config import RankingConfig
from vidlex.models.hgr.objective import Ranking, query_encoder
from vidlex.models.vltint.config import ParagraphConfig
from vidlex.models.vltint.objective import Story, Storytelling
from vidlex.training.captioning import Likelihood
from vidlex.training.config import TrainingConfig
from vidlex.training.targets import Targets

CLIPS, CAPTIONS = 256, 20
RSFD_ROWS = [(8, 2048)] * 2


def _targets(clips: list[Clip]) -> Targets:
    texts = (text for clip in clips for text in clip.captions)
    phrases = {text: (text.split()[1::3], text.split(maxsplit=1)[1]) for text in texts}
    rng = np.random.default_rng(0)
    return Targets.build(phrases, lambda strings: unit(rng.normal(size=(len(strings), 384))))


def rsfd_objective(
    device: torch.device, plain: bool = False, clips: int = CLIPS, **changes: object
) -> Likelihood:
    config = rsfd.Config(**{"window": 1, "rule": "count"} | changes)
    model = rsfd.Model(config, [width for _, width in RSFD_ROWS], vocabulary())
    split = made_up_clips(clips, CAPTIONS), random_features(clips, RSFD_ROWS, device)
    if plain:
        return PlainLikelihood(TorchCaptioner(model).to(device), TrainingConfig(), split, split)
    return Likelihood(model.to(device), TrainingConfig(), split, split)


def hmn_objective(
    device: torch.device, plain: bool = False, clips: int = CLIPS, **changes: object
) -> Likelihood:
    shapes = [(15, 1536), (15, 2048), (20, 2048)]
    model = hmn.Model(hmn.Config(**changes), [width for _, width in shapes], vocabulary())
    split = made_up_clips(clips, CAPTIONS), random_features(clips, shapes, device)
    supervise = _targets(split[0]).supervisor(device)
    kind = PlainLikelihood if plain else Likelihood
    return kind(model.to(device), TrainingConfig(), split, split, supervise)


def hgr_objective(
    device: torch.device, plain: bool = False, clips: int = 4 * CLIPS, **changes: object
) -> Ranking:
    model = hgr.Model(hgr.Config(**changes), [2048], vocabulary()).to(device)
    train = made_up_clips(clips, CAPTIONS // 2 + 2), random_features(clips, [(20, 2048)], device)
    val = train[0][:8], train[1]
    graphs = {text: made_up_graph(text) for clip in train[0] for text in clip.captions}
    rng = np.random.default_rng(0)
    ask = query_encoder(
        model, graphs, lambda texts: rng.standard_normal((len(texts), 2048), np.float32)
    )
    config = RankingConfig(easy_epochs=0)
    if plain:
        return PlainRanking(model, replace(config, captions_per_row=1), train, val, ask)
    return Ranking(model, config, train, val, ask)


def vltint_objective(
    device: torch.device, plain: bool = False, clips: int = 120, **changes: object
) -> Storytelling:
    """Three events a video, each of 32 snippets with 2 agents."""
    streams = {"environment": ["frames"], "agents": "agents", "scene": "scene"}
    config = vltint.Config(**streams | changes)
    widths, rng = {"frames": 2048, "agents": 2048, "scene": 512}, np.random.default_rng(0)
    model = vltint.Model(config, [widths[name] for name in config.streams], vocabulary()).to(device)
    if config.scene:
        model.encoder.place_words(rng.normal(size=model.encoder.lexicon.shape))

    def rows(name: str) -> dict[str, np.ndarray]:
        each = 2 if name == "agents" else 1
        features = rng.standard_normal((32 * each, widths[name]), np.float32).astype(np.float16)
        return {"features": features, "position": np.linspace(0, 1, 32).repeat(each)}

    stories, captioned = [], made_up_clips(clips, 1)
    for group in batched(captioned, 3):
        events = [Event(clip.captions, (n, n + 1)) for n, clip in enumerate(group)]
        video = Video(group[0].id, "train", events)
        seen = [model.encoder.observe({name: rows(name) for name in widths}) for _ in group]
        own = [Clip(video.id, video, event.span, event.captions) for event in events]
        stories.append(Story(own, seen))
    kind = PlainStorytelling if plain else Storytelling
    return kind(model, ParagraphConfig(), stories, stories, _targets(captioned).sentences(device))


def best_objective(device: torch.device, clips: int = CLIPS, **changes: object) -> GradedLikelihood:
    """As in the included captioner. It has no release, and so no plain peer."""
    config = best.Config(**{"consensus": False, "repeats": False} | changes)
    model = best.Model(config, [768], vocabulary()).to(device)
    split = made_up_clips(clips, CAPTIONS), random_features(clips, [(8, 768)], device)
    frames = split[1](np.arange(clips), model.readings)
    model.calibrate(frames, np.random.default_rng(0).normal(size=model.lexicon.shape))
    if model.precedents:
        tokens = [[text.split() for text in clip.captions] for clip in split[0]]
        model.precedents.fill(model.signature(frames), tokens)
    return GradedLikelihood(model, TrainingConfig(), split, split)


OBJECTIVES = {
    "rsfd": rsfd_objective,
    "hmn": hmn_objective,
    "hgr": hgr_objective,
    "vltint": vltint_objective,
}
