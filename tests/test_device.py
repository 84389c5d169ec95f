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
from torch.overrides import TorchFunctionMode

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


class CudaAutocastRules(TorchFunctionMode):
    """Where CUDA's autocast differs from the CPU's, so that a mix of types fails here too."""

    IN_FLOAT32 = frozenset(
        {"layer_norm", "softmax", "log_softmax", "logsumexp", "sum", "cumsum", "normalize"}
        | {"exp", "log", "pow", "square", "rsqrt"}
    )
    NOT_PROMOTED = frozenset({"index_copy"})

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if torch.is_autocast_enabled("cpu"):
            if name in self.NOT_PROMOTED:
                with torch.autocast("cpu", enabled=False):
                    return function(*args, **kwargs)
            if name in self.IN_FLOAT32 and args[0].dtype == torch.bfloat16 and "out" not in kwargs:
                args = (args[0].float(), *args[1:])
        return function(*args, **kwargs)


def step_under_cuda_rules(objective):
    rng = np.random.default_rng(0)
    with torch.autocast("cpu", torch.bfloat16), CudaAutocastRules():
        loss = objective.losses(objective.batches(0, rng)[0], rng)["loss"]
    loss.backward()
    return loss


def test_cuda_rules_expose_a_mix_of_types_that_the_cpu_hides():
    x = torch.ones(2, 4, dtype=torch.bfloat16)
    with torch.autocast("cpu", torch.bfloat16):
        assert torch.lerp(x, F.layer_norm(x, [4]), x).dtype == torch.bfloat16
        with CudaAutocastRules(), pytest.raises(RuntimeError, match="expected dtype"):
            torch.lerp(x, F.layer_norm(x, [4]), x)


@pytest.mark.parametrize("case", agreement.CASES)
def test_every_variant_trains_under_cudas_autocast_rules(case):
    assert step_under_cuda_rules(agreement.build(case, torch.device("cpu"))).isfinite()


@pytest.mark.parametrize("case", ["rsfd/both", "hmn/full", "hmn/transformer", "best/beam"])
def test_self_critical_training_runs_under_cudas_autocast_rules(case):
    objective = agreement.build_self_critical(case, torch.device("cpu"))
    assert step_under_cuda_rules(objective).isfinite()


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
