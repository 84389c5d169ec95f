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
from vidlex.models.hgr.objective import Ranking, asker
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


def rsfd_objective(device: torch.device, plain: bool = False, **changes: object) -> Likelihood:
    config = rsfd.Config(**{"window": 1, "rule": "count"} | changes)
    model = rsfd.Model(config, [width for _, width in RSFD_ROWS], vocabulary())
    split = made_up_clips(CLIPS, CAPTIONS), random_features(CLIPS, RSFD_ROWS, device)
    if plain:
        return PlainLikelihood(TorchCaptioner(model).to(device), TrainingConfig(), split, split)
    return Likelihood(model.to(device), TrainingConfig(), split, split)


def hmn_objective(device: torch.device, plain: bool = False, **changes: object) -> Likelihood:
    shapes, clips = [(15, 1536), (15, 2048), (20, 2048)], made_up_clips(CLIPS, CAPTIONS)
    model = hmn.Model(hmn.Config(**changes), [width for _, width in shapes], vocabulary())
    split, supervise = (clips, random_features(CLIPS, shapes, device)), _targets(clips).supervisor
    kind = PlainLikelihood if plain else Likelihood
    return kind(model.to(device), TrainingConfig(), split, split, supervise(device))


def hgr_objective(device: torch.device, plain: bool = False, **changes: object) -> Ranking:
    model = hgr.Model(hgr.Config(**changes), [2048], vocabulary()).to(device)
    clips, config = made_up_clips(4 * CLIPS, CAPTIONS // 2 + 2), RankingConfig(easy_epochs=0)
    split = clips, random_features(len(clips), [(20, 2048)], device)
    graphs = {text: made_up_graph(text) for clip in clips for text in clip.captions}
    kind, config = (
        (PlainRanking, replace(config, captions_per_row=1)) if plain else (Ranking, config)
    )
    return kind(model, config, split, (clips[:8], split[1]), asker(model, graphs, None))


def vltint_objective(device: torch.device, plain: bool = False, **changes: object) -> Storytelling:
    """Three events a video, each of 32 snippets with 2 agents."""
    config = vltint.Config(["frames"], "agents", "scene", **changes)
    model, rng = vltint.Model(config, [2048, 2048, 512], vocabulary()), np.random.default_rng(0)
    model.encoder.place_words(rng.normal(size=model.encoder.lexicon.shape))
    model.to(device)

    def rows(each: int, width: int) -> dict[str, np.ndarray]:
        features = rng.standard_normal((32 * each, width), np.float32).astype(np.float16)
        return {"features": features, "position": np.linspace(0, 1, 32).repeat(each)}

    stories, clips = [], made_up_clips(120, 1)
    for group in batched(clips, 3):
        events = [Event(clip.captions, (n, n + 1)) for n, clip in enumerate(group)]
        video = Video(group[0].id, "train", events)
        seen = (
            {"frames": rows(1, 2048), "agents": rows(2, 2048), "scene": rows(1, 512)} for _ in group
        )
        own = [Clip(video.id, video, event.span, event.captions) for event in events]
        stories.append(Story(own, list(map(model.encoder.observe, seen))))
    kind = PlainStorytelling if plain else Storytelling
    return kind(model, ParagraphConfig(), stories, stories, _targets(clips).sentences(device))


def best_objective(device: torch.device, **changes: object) -> GradedLikelihood:
    """As in the included captioner. It has no release, and so no plain peer."""
    config = best.Config(**{"consensus": False, "repeats": False} | changes)
    model = best.Model(config, [768], vocabulary())
    model.lexicon.normal_()
    split = made_up_clips(CLIPS, CAPTIONS), random_features(CLIPS, [(8, 768)], device)
    return GradedLikelihood(model.to(device), TrainingConfig(), split, split)


OBJECTIVES = {
    "rsfd": rsfd_objective,
    "hmn": hmn_objective,
    "hgr": hgr_objective,
    "vltint": vltint_objective,
}
