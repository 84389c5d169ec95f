"""Checks that every variant computes on a device what it does on the CPU, and trains there."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from released import OBJECTIVES, best_objective

from vidlex.core.device import mixed_precision
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.vltint.writing import write
from vidlex.nn.dropout import Dropout
from vidlex.training.captioning import generate
from vidlex.training.config import SelfCriticalConfig
from vidlex.training.loop import fit
from vidlex.training.retrieval import frame_blocks
from vidlex.training.self_critical import SelfCritical

CLIPS, STEPS_PER_EPOCH = 12, 2
BATCH_SIZES = {"vltint": 6}  # its clips have one caption each, and must fill two batches
SIZES = {
    "rsfd": {"width": 32},
    "hmn": {"width": 32, "word_width": 16, "layers": 2, "object_layers": 1, "query_layers": 2},
    "best": {"width": 32},
    "hgr": {"width": 32},
    "vltint": {"width": 32, "heads": 4, "word_width": 16, "layers": 2, "elements": 4, "rows": 8},
}
_NO_EXTRA_LOSSES = {"repetition_weight": 0.0, "contrastive_weight": 0.0}
CASES = {
    "rsfd/baseline": {"fad": False, "window": 1},
    "rsfd/fad": {"window": 1, "rule": "ratio"},
    "rsfd/dss": {"fad": False, "window": 5},
    "rsfd/both": {"window": 5, "rule": "ratio"},
    "rsfd/both_w3": {"window": 3, "rule": "ratio"},
    "rsfd/both_w7": {"window": 7, "rule": "ratio"},
    "rsfd/both_count": {"window": 5, "rule": "count"},
    "hmn/full": {},
    "hmn/no_entity": {"without": "entity"},
    "hmn/no_predicate": {"without": "predicate"},
    "hmn/no_sentence": {"without": "sentence"},
    "hmn/transformer": {"generator": "transformer"},
    "best/beam": {},
    "best/consensus": {"consensus": True, "repeats": True},
    "best/wide": {"consensus": True, "repeats": True, "candidates": 192},
    "hgr/full": {},
    "hgr/no_attention": {"graph_attention": False},
    "hgr/no_roles": {"roles": False},
    "hgr/no_hierarchy": {"video_hierarchy": False},
    "hgr/released": {"form": "released"},
    "hgr/vse": {"graph": False},
    "hgr/frozen": {"frozen": True},
    "hgr/frozen_flat": {"frozen": True, "graph": False},
    "vltint/full": {},
    "vltint/no_environment": {"environment": []},
    "vltint/no_agents": {"agents": None},
    "vltint/no_scene": {"scene": None},
    "vltint/soft": {"attention": "soft"},
    "vltint/hard": {"attention": "hard"},
    "vltint/no_repetition": {"repetition_weight": 0.0},
    "vltint/no_contrastive": {"contrastive_weight": 0.0},
    "vltint/no_memory": {"decoder": "transformer"},
    "vltint/mart": {"decoder": "mart"} | _NO_EXTRA_LOSSES,
    "vltint/transformer": {"decoder": "transformer"} | _NO_EXTRA_LOSSES,
}
CAPTIONERS = [case for case in CASES if case.startswith(("rsfd/", "hmn/", "best/"))]


def build(case: str, device: torch.device) -> object:
    torch.manual_seed(0)
    method, changes = case.split("/")[0], CASES[case]
    make = (OBJECTIVES | {"best": best_objective})[method]
    objective = make(device, clips=CLIPS, **SIZES[method] | changes)
    objective.config = replace(objective.config, batch_size=BATCH_SIZES.get(method, 64))
    if changes.get("consensus"):  # it draws for one clip at a time, which is slow
        objective.validate = lambda: float(len(_captions(objective, clips=2)))
    return objective


def step(objective: object, mixed: bool) -> dict[str, torch.Tensor]:
    """One batch's losses, with their gradient left on the weights."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    objective.model.zero_grad()
    with mixed_precision(objective.model.device, mixed):
        terms = objective.losses(objective.batches(0, rng)[0], rng)
    terms["loss"].backward()
    return terms


def _captions(objective: object, clips: int = CLIPS) -> list[str]:
    features = objective.features
    first = type(features)(features.tables, [ranges[:clips] for ranges in features.ranges])
    return generate(objective.model, first, 3)


def _best_clips(objective: object) -> np.ndarray:
    gallery = Gallery(objective.model, frame_blocks(objective.features, objective.model.readings))
    return gallery.scores(objective.val_queries).argmax(1)


def _sentences(objective: object) -> np.ndarray:
    return np.ravel(write(objective.model, [story.events for story in objective.val], 2))


def _gradient(objective: object) -> torch.Tensor:
    weights = objective.model.parameters()
    return torch.cat([w.grad.flatten().cpu() for w in weights if w.grad is not None])


def check(case: str, device: torch.device) -> None:
    """Hard attention and rankings can flip on a rounding error, so nothing need be exact."""
    plain, other = build(case, torch.device("cpu")), build(case, device)
    outputs = {"hgr": _best_clips, "vltint": _sentences}.get(case.split("/")[0], _captions)
    if not CASES[case].get("consensus"):  # each device draws its own random numbers
        assert np.mean(np.array(outputs(plain)) == np.array(outputs(other))) >= 0.75
    for objective in (plain, other):
        for module in objective.model.train().modules():
            if isinstance(module, Dropout):
                module.eval()
    expected = step(plain, mixed=False)
    for mixed, tolerance in {False: 0.005, True: 0.05}.items():
        for name, value in step(other, mixed).items():
            torch.testing.assert_close(value.cpu(), expected[name], rtol=tolerance, atol=0.01)
        assert torch.cosine_similarity(_gradient(plain), _gradient(other), 0) > 1 - 2 * tolerance


def build_self_critical(case: str, device: torch.device) -> SelfCritical:
    likelihood = build(case, device)
    split = likelihood.clips, likelihood.features
    objective = SelfCritical(likelihood.model, SelfCriticalConfig(batch_size=20), split, split)
    objective.validate = likelihood.validate
    return objective


class Interrupted(Exception):
    pass


def train(objective: object, checkpoint: Path | None = None, stop_after: int | None = None) -> list:
    """Two short epochs of `fit`, with dropout, validation and weight averaging."""
    batches, losses, done = objective.batches, objective.losses, []

    def counted(*arguments: object) -> dict[str, torch.Tensor]:
        if len(done) == stop_after:
            raise Interrupted
        done.append(True)
        return losses(*arguments)

    objective.batches = lambda epoch, rng: batches(epoch, rng)[:STEPS_PER_EPOCH]
    objective.losses = counted
    config = replace(objective.config, epochs=2, average=0.5, warmup_steps=0, learning_rate=0.002)
    return fit(objective.model, objective, config, 0, checkpoint, save_every=0)


def check_resuming(make: Callable[[], object], checkpoint: Path) -> None:
    """A run that stops in its second epoch and resumes must equal one that never stopped."""
    unbroken, resumed = make(), make()
    before = torch.nn.utils.parameters_to_vector(unbroken.model.parameters())
    history = train(unbroken)
    assert not torch.equal(before, torch.nn.utils.parameters_to_vector(unbroken.model.parameters()))
    with contextlib.suppress(Interrupted):
        train(make(), checkpoint, stop_after=STEPS_PER_EPOCH + 1)
    assert train(resumed, checkpoint) == history
    weights = [side.model.state_dict() for side in (resumed, unbroken)]
    torch.testing.assert_close(*weights, atol=0, rtol=0)
