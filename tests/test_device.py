"""What can be learned of the GPU path without a GPU."""

import subprocess
import sys
from contextlib import nullcontext

import agreement
import numpy as np
import pytest
import torch
from conftest import ROOT

from vidlex.models.hmn import model as hmn


@pytest.mark.parametrize("case", ["rsfd", "hmn", "hmn transformer", "hgr", "vse", "best"])
def test_a_training_step_reads_nothing_back_from_the_device(case, monkeypatch):
    """Tensors on the meta device have no values, so each wait for one is an error."""
    monkeypatch.setattr(hmn, "match_nouns", lambda *_: np.zeros((1, 3), int))  # its one real wait
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)  # it knows no such device
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    objective, rng = agreement.build(case, torch.device("meta")), np.random.default_rng(0)
    objective.losses(objective.batches(0, rng)[0], rng)["loss"].backward()
    assert all(weights.grad.is_meta for weights in objective.model.parameters())


@pytest.mark.parametrize("case", agreement.CASES)
def test_the_gpu_check_passes_on_the_cpu_in_both_precisions(case):
    agreement.check(case, torch.device("cpu"))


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
