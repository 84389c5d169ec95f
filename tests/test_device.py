"""What can be learned of the GPU path without a GPU."""

import subprocess
import sys
from contextlib import nullcontext
from functools import partial

import agreement
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from conftest import ROOT

from vidlex.models.hmn import model as hmn

NEVER_WAIT = ["rsfd/both", "hmn/full", "hmn/transformer", "hgr/full", "hgr/vse", "best/beam"]


@pytest.mark.parametrize("case", NEVER_WAIT)
def test_a_training_step_reads_nothing_back_from_the_device(case, monkeypatch):
    """Tensors on the meta device have no values, so each wait for one is an error."""
    monkeypatch.setattr(hmn, "match_nouns", lambda *_: np.zeros((1, 3), int))  # its one real wait
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)  # it knows no such device
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    objective, rng = agreement.build(case, torch.device("meta")), np.random.default_rng(0)
    objective.losses(objective.batches(0, rng)[0], rng)["loss"].backward()
    assert all(weights.grad.is_meta for weights in objective.model.parameters())


@pytest.mark.parametrize("case", [*NEVER_WAIT, "vltint/full", "vltint/mart"])
def test_the_gpu_check_passes_on_the_cpu_in_both_precisions(case):
    agreement.check(case, torch.device("cpu"))


@pytest.mark.parametrize("case", ["hmn/full", "best/consensus", "hgr/released", "vltint/mart"])
def test_the_check_of_resuming_passes_on_the_cpu(case, tmp_path):
    make = partial(agreement.build, case, torch.device("cpu"))
    agreement.check_resuming(make, tmp_path / "checkpoint")


def test_mart_trains_when_layer_norm_gives_float32_as_on_cuda(monkeypatch):
    layer_norm = F.layer_norm
    monkeypatch.setattr(F, "layer_norm", lambda x, *rest: layer_norm(x.float(), *rest))
    objective, rng = agreement.build("vltint/mart", torch.device("cpu")), np.random.default_rng(0)
    with torch.autocast("cpu", torch.bfloat16):
        loss = objective.losses(objective.batches(0, rng)[0], rng)["loss"]
    loss.backward()
    assert loss.isfinite()


def test_the_gpu_check_needs_only_torch_numpy_scipy_and_pytest():
    script = """
import sys, numpy, pytest, scipy.optimize, torch
before = {name.split(".")[0] for name in sys.modules}
import test_gpu
added = {name.split(".")[0] for name in sys.modules} - before - sys.stdlib_module_names
print(*{name for name in added if "site-packages" in str(sys.modules[name])} - {"vidlex"})
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT / "benchmarks", capture_output=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, b""), done.stderr
