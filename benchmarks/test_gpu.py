"""`python -m pytest -s benchmarks`: CUDA against the CPU, and then its speed.

It needs only torch, numpy, scipy and pytest, and no installation of vidlex. With safetensors, it
also checks checkpoints.
"""

from functools import partial
from importlib.util import find_spec

import agreement
import decoding
import pytest
import torch
import training
from released import OBJECTIVES

CUDA = torch.device("cuda")


@pytest.fixture(autouse=True)
def cuda():
    if not torch.cuda.is_available():
        pytest.exit("torch finds no GPU", returncode=1)


@pytest.mark.parametrize("case", agreement.CASES)
def test_cuda_agrees_with_the_cpu(case):
    agreement.check(case, CUDA)


@pytest.mark.parametrize("case", agreement.CASES)
def test_training_on_cuda_resumes_exactly(case, tmp_path):
    _train(partial(agreement.build, case, CUDA), tmp_path)


@pytest.mark.parametrize("case", agreement.CAPTIONERS)
def test_self_critical_training_on_cuda_resumes_exactly(case, tmp_path):
    _train(partial(agreement.build_self_critical, case, CUDA), tmp_path)


def _train(make, folder):
    if find_spec("safetensors"):
        agreement.check_resuming(make, folder / "checkpoint")
    else:
        agreement.train(make())
        pytest.skip("It trains, but a checkpoint needs safetensors.")


@pytest.mark.parametrize("method", OBJECTIVES)
def test_training_runs_at_the_released_size(method):
    rows = list(training.speed(method))
    print("", torch.cuda.get_device_name(), *rows, sep="\n")
    assert all(row["ours"] > 0 for row in rows)


def test_an_epoch_of_rsfd_at_the_size_of_msrvtt():
    first, second = training.epoch_seconds()
    print(f"\nRSFD on 130,260 captions: {first:.1f} s for the first epoch, then {second:.1f} s")


def test_decoding_runs_at_the_released_size():
    rate, captions = decoding.beam_rate()
    print(f"\nbeam: {rate:.0f} clips/s; VLTinT: {decoding.paragraph_rate():.0f} sentences/s")
    print(*decoding.matching_speed())
    assert len(set(captions)) >= decoding.TOPICS / 2
