import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import animal_clips, vocabulary_of

import vidlex
from vidlex.core.errors import VidlexError
from vidlex.models import rsfd
from vidlex.training.captioning import Likelihood, generate
from vidlex.training.config import TrainingConfig
from vidlex.training.features import Reading, pick_rows
from vidlex.training.loop import fit
from vidlex.training.packing import plan_epoch

CONFIG = TrainingConfig(epochs=3, batch_size=24, learning_rate=0.01, beam=2, average=0.5)


def setup(config=CONFIG, clips=64):
    torch.manual_seed(0)
    train, val = animal_clips(clips), animal_clips(20, seed=1)
    model = rsfd.Model(rsfd.Config(32, 1, 2, 0.1, 3), [6, 6], vocabulary_of(train[0]))
    return model, Likelihood(model, config, train, val)


def test_rows_are_picked_as_in_the_paper():
    assert pick_rows(np.array([60, 3, 1]), Reading("parts", 8)).tolist() == [
        [3, 11, 18, 26, 33, 41, 48, 56],
        [0, 0, 1, 1, 1, 1, 2, 2],
        [0] * 8,
    ]
    drawn = pick_rows(np.full(500, 60), Reading("parts", 8), np.random.default_rng(0))
    assert drawn.min(0).tolist() == [0, 7, 15, 22, 30, 37, 45, 52]
    assert drawn.max(0).tolist() == [6, 14, 21, 29, 36, 44, 51, 59]
    assert pick_rows(np.array([8, 2]), Reading("even", 4)).tolist() == [[0, 2, 4, 7], [0, 0, 0, 1]]
    sets = pick_rows(np.array([9, 2, 0]), Reading("set", 3))
    assert sets.tolist() == [[0, 3, 6], [0, 1, -1], [-1, -1, -1]]


@given(st.lists(st.integers(1, 45), min_size=1, max_size=30), st.integers(1, 70), st.integers(1, 9))
def test_an_epoch_holds_every_caption_once_with_its_own_clip(counts, batch_size, per_row):
    lengths = [[3 + n % 5 for n in range(count)] for count in counts]
    batches = plan_epoch(lengths, batch_size, per_row, np.random.default_rng(0), 3)
    rows = [row for batch in batches for row in batch]
    planned = sorted((row.clip, n) for row in rows for n in row.captions)
    assert planned == [(clip, n) for clip, count in enumerate(counts) for n in range(count)]
    assert max(len(row.captions) for row in rows) <= per_row


@pytest.mark.parametrize(
    ("changes", "factors"),
    [
        ({}, {0: 1, 9: 1, 10: 0.9, 220: 0.1}),
        ({"warmup_steps": 4}, {0: 0.25, 8: 1}),
        ({"schedule": "cosine"}, {0: 1, 250: 0.5, 500: 0}),
    ],
)
def test_schedules(changes, factors):
    config = TrainingConfig(learning_rate=1.0, **changes)
    assert {done: config.rate(done, 10) for done in factors} == pytest.approx(factors)


@pytest.mark.parametrize("mixed", [False, True])
def test_the_model_learns_to_read_both_streams(mixed):
    config = replace(CONFIG, epochs=12, mixed_precision=mixed)
    model, objective = setup(config)
    fit(model, objective, config, seed=0)
    clips, features = animal_clips(30, seed=2)
    pairs = zip(clips, generate(model, features, 3), strict=True)
    assert sum(clip.captions[0][2:] in caption for clip, caption in pairs) >= 27


def test_the_loop_is_adam_with_clipping_and_resumes_before_a_weights_first_gradient(tmp_path):
    inputs = torch.randn(6, 5, generator=torch.Generator().manual_seed(0))
    config = TrainingConfig(1, 1, 0.01, weight_decay=0.1, gradient_clip=0.5, warmup_steps=3)

    def weights():
        return torch.nn.ParameterList(torch.ones(5) for _ in range(2))

    def loss(model, step):  # the second weight has a gradient at every other step
        return sum((weight * inputs[step]).sum() for weight in list(model)[: 1 + step % 2])

    def train(steps):
        model = weights()
        objective = SimpleNamespace(batches=lambda *_: range(steps), validate=lambda: 0.0)
        objective.losses = lambda step, _: {"loss": loss(model, step)}
        fit(model, objective, config, 0, tmp_path / "checkpoint", save_every=0)
        return model

    expected = weights()
    plain = torch.optim.Adam(expected, weight_decay=0.1)
    for step in range(6):
        loss(expected, step).backward()
        torch.nn.utils.clip_grad_value_(expected, 0.5)
        plain.param_groups[0]["lr"] = 0.01 * min(1, (step + 1) / 3)
        plain.step()
        plain.zero_grad()
    train(1)
    torch.testing.assert_close(train(6).state_dict(), expected.state_dict())


def test_the_moving_average_is_what_validates_and_is_kept():
    config = replace(CONFIG, epochs=1, average=0.6)
    (model, objective), (plain, other) = setup(config), setup(config)
    path, real = [], other.losses
    other.losses = lambda *batch: (path.append(plain.head.weight.clone()), real(*batch))[1]
    fit(model, objective, config, 0)
    fit(plain, other, replace(config, average=0.0), 0)
    mean = path[0]
    for done, weights in enumerate([*path[1:], plain.head.weight]):
        mean = weights.lerp(mean, min(0.6, (1 + done) / (10 + done)))
    torch.testing.assert_close(model.head.weight, mean)
    assert not torch.allclose(mean, plain.head.weight)


def test_the_best_epoch_is_kept():
    model, objective = setup()
    scores, seen = iter([1.0, 5.0, 2.0]), []
    objective.validate = lambda: (seen.append(model.head.weight.clone()), next(scores))[1]
    assert [row["validation"] for row in fit(model, objective, CONFIG, 0)] == [1, 5, 2]
    assert torch.equal(model.head.weight, seen[1])
    assert not torch.equal(seen[1], seen[2])


def test_a_batch_of_one_trains_and_divergence_is_an_error():
    model, objective = setup(clips=1)
    assert np.isfinite(fit(model, objective, CONFIG, 0)[-1]["loss"])
    model.head.weight.data[0, 0] = torch.nan
    with pytest.raises(VidlexError, match="diverged in epoch 1"):
        fit(model, objective, CONFIG, 0)


KILLED = """
import os, signal, sys, pathlib
from test_training import CONFIG, fit, setup
model, objective = setup()
calls, real = iter(range(99)), objective.losses
def losses(*arguments):
    if next(calls) == 11:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*arguments)
objective.losses = losses
fit(model, objective, CONFIG, 7, pathlib.Path(sys.argv[1]), save_every=0)
"""


def test_a_run_killed_mid_epoch_ends_with_the_same_weights(tmp_path, capsys):
    path = tmp_path / "checkpoint"
    killed = subprocess.run([sys.executable, "-c", KILLED, path], cwd=Path(__file__).parent)
    assert killed.returncode == -signal.SIGKILL
    (resumed, objective), (unbroken, other) = setup(), setup()
    history = fit(resumed, objective, CONFIG, 7, path)
    assert "Resuming in epoch 2, after step 3" in capsys.readouterr().out
    assert history == fit(unbroken, other, CONFIG, 7)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)


def test_models_decoding_and_training_import_with_torch_numpy_and_scipy_alone():
    source = Path(vidlex.__file__).parent
    patterns = ["nn/*.py", "decoding/*.py", "models/*/model.py", "models/*/objective.py"]
    files = [file.relative_to(source) for pattern in patterns for file in source.glob(pattern)]
    modules = [".".join(file.with_suffix("").parts) for file in files]
    modules += ["training.loop", "training.captioning", "training.self_critical"]
    assert {"models.rsfd.model", "models.hgr.objective"} < set(modules)
    script = """
import importlib, sys, numpy, scipy.optimize, torch
before = {name.split(".")[0] for name in sys.modules}
for module in sys.argv[1:]:
    importlib.import_module(f"vidlex.{module}")
print(*{name.split(".")[0] for name in sys.modules} - before - sys.stdlib_module_names)
"""
    done = subprocess.run([sys.executable, "-c", script, *modules], capture_output=True, text=True)
    assert done.stdout.split() == ["vidlex"], done.stderr
