"""Checks that a method gives the same losses, gradients and outputs on a device as on the CPU."""

import numpy as np
import torch
from released import OBJECTIVES, best_objective

from vidlex.core.device import mixed_precision
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.model import Queries
from vidlex.models.hgr.objective import Ranking
from vidlex.models.vltint.writing import write
from vidlex.training.captioning import Likelihood, generate
from vidlex.training.config import SelfCriticalConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.retrieval import frame_blocks
from vidlex.training.self_critical import SelfCritical

_SMALL = {"width": 32, "dropout": 0.0}
_HMN = _SMALL | {"input_dropout": 0.0, "word_width": 16, "layers": 2}
_VLTINT = _SMALL | {"heads": 4, "word_width": 16, "elements": 4, "rows": 8}
CASES = {
    "rsfd": ("rsfd", _SMALL | {"window": 5}),
    "hmn": ("hmn", _HMN),
    "hmn transformer": ("hmn", _HMN | {"generator": "transformer"}),
    "hgr": ("hgr", _SMALL),
    "vse": ("hgr", _SMALL | {"graph": False}),
    "vltint": ("vltint", _VLTINT),
    "mart": ("vltint", _VLTINT | {"decoder": "mart"}),
    "best": ("best", _SMALL | {"input_dropout": 0.0}),
}


def build(case: str, device: torch.device) -> object:
    torch.manual_seed(0)
    method, changes = CASES[case]
    return (OBJECTIVES | {"best": best_objective})[method](device, **changes)


def step(objective: object, mixed: bool) -> dict[str, torch.Tensor]:
    """One batch's losses, with their gradient left on the weights."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    objective.model.zero_grad()
    with mixed_precision(objective.model.device, mixed):
        terms = objective.losses(objective.batches(0, rng)[0], rng)
    terms["loss"].backward()
    return terms


def _few(features: ClipFeatures) -> ClipFeatures:
    return ClipFeatures(features.tables, [ranges[:12] for ranges in features.ranges])


def _outputs(objective: object) -> np.ndarray:
    model = objective.model
    if isinstance(objective, Likelihood):
        return np.array(generate(model, _few(objective.features), 3))
    if isinstance(objective, Ranking):
        gallery = Gallery(model, frame_blocks(_few(objective.features), model.readings))
        return gallery.scores(Queries(objective.queries.captions[:12], None)).argmax(1)
    return np.ravel(write(model, [story.events for story in objective.val[:4]]))


def check(case: str, device: torch.device) -> None:
    """Hard attention and rankings can flip on a rounding error, so nothing need be exact."""
    plain, other = build(case, torch.device("cpu")), build(case, device)
    assert (_outputs(plain) == _outputs(other)).mean() >= 0.75
    plain.model.train(), other.model.train()
    expected = step(plain, mixed=False)
    for mixed, tolerance in {False: 0.005, True: 0.05}.items():
        for name, value in step(other, mixed).items():
            torch.testing.assert_close(value.cpu(), expected[name], rtol=tolerance, atol=0.01)
        gradients = [
            torch.cat(
                [w.grad.flatten().cpu() for w in side.model.parameters() if w.grad is not None]
            )
            for side in (plain, other)
        ]
        assert torch.cosine_similarity(*gradients, dim=0) > 1 - 2 * tolerance
    if isinstance(other, Likelihood):
        split = other.clips[:12], _few(other.features)
        tuning = SelfCritical(other.model, SelfCriticalConfig(batch_size=20), split, split)
        assert step(tuning, mixed=True)["loss"].isfinite()
