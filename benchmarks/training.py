"""Training at the released sizes. Both sides run in the project's loop, with its fused Adam."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import torch
from inputs import figure
from released import OBJECTIVES, rsfd_objective

from vidlex.core.device import best_device
from vidlex.training.loop import fit

# Steps that warm up and steps that are timed: ours, then those of either side in float32.
STEPS = {
    "rsfd": ((20, 60), (2, 14)),
    "hmn": ((10, 24), (1, 3)),
    "hgr": ((10, 24), (1, 4)),
    "vltint": ((2, 5), (1, 1)),
}
MSRVTT_CLIPS = 6513  # in its training split, with 20 captions each
PLAIN = "the same model: padded, float32, one video a caption"
PEERS = {
    "rsfd": "torch.nn layers of the same sizes, without FAD: padded, float32, one video a caption"
}
PEERS["vltint"] = "the same model: padded, float32, one event after another"


def now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return perf_counter()


def sentences(batch: object) -> int:
    """In a batch of any objective: each row's second part lists its captions."""
    rows = batch[0] if isinstance(batch[-1], bool) else batch
    return sum(len(row[1]) for row in rows)


def rate(objective: object, steps: tuple[int, int], mixed: bool = True) -> float:
    """Sentences a second. A GPU takes a whole epoch to warm up, and then another."""
    batches = objective.batches(0, np.random.default_rng(0))
    warm, timed = batches[: steps[0]], batches[steps[0] : sum(steps)]
    warm, timed = (batches, batches) if torch.cuda.is_available() else (warm, timed)
    marks, calls = [], iter(range(len(warm) + len(timed)))

    def losses(batch: object, rng: np.random.Generator) -> dict:
        if next(calls) == len(warm):
            marks.append(now())
        return objective.losses(batch, rng)

    run = SimpleNamespace(batches=lambda *_: [*warm, *timed], losses=losses)
    run.validate = lambda: marks.append(now()) or 0.0
    with contextlib.redirect_stdout(io.StringIO()):
        fit(objective.model, run, replace(objective.config, epochs=1, mixed_precision=mixed), 0)
    return sum(map(sentences, timed)) / (marks[1] - marks[0])


def epoch_seconds() -> list[float]:
    """Two whole epochs of RSFD with both aids, at MSR-VTT's size. No batch is seen twice, so the
    first includes whatever the device builds for each new shape."""
    objective = rsfd_objective(best_device(), clips=MSRVTT_CLIPS, window=5)
    marks = [now()]
    objective.validate = lambda: marks.append(now()) or 0.0
    with contextlib.redirect_stdout(io.StringIO()):
        fit(objective.model, objective, replace(objective.config, epochs=2), 0)
    return np.diff(marks).tolist()


def speed(method: str) -> Iterator[dict]:
    device, (fast, slow) = best_device(), STEPS[method]
    with patch("vidlex.training.loop.keep_freed_memory"):  # the allocator as it comes
        peer = rate(OBJECTIVES[method](device, plain=True), slow, mixed=False)
    objective, unit = OBJECTIVES[method](device), "events/s" if method == "vltint" else "captions/s"
    for suffix, steps in {"": fast, "_float32": slow}.items():
        ours = rate(objective, steps, mixed=not suffix)
        yield figure(f"train_{method}{suffix}", ours, peer, PEERS.get(method, PLAIN), unit)


def dss_speed() -> Iterator[dict]:
    rates = [
        rate(rsfd_objective(best_device(), fad=False, window=window), (15, 40)) for window in (5, 1)
    ]
    yield figure("train_dss", *rates, "our RSFD baseline, against DSS at window 5", "captions/s")
