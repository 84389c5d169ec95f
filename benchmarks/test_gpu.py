"""`python -m pytest -s benchmarks`: CUDA against the CPU, and then its speed.

It needs only torch, numpy, scipy and pytest, and no installation of vidlex.
"""

import agreement
import decoding
import pytest
import torch
import training
from released import OBJECTIVES

MSRVTT_CAPTIONS = 130_000


@pytest.fixture(autouse=True)
def cuda():
    if not torch.cuda.is_available():
        pytest.exit("torch finds no GPU", returncode=1)


@pytest.mark.parametrize("case", agreement.CASES)
def test_cuda_agrees_with_the_cpu(case):
    agreement.check(case, torch.device("cuda"))


@pytest.mark.parametrize("method", OBJECTIVES)
def test_training_runs_at_the_released_size(method):
    rows = list(training.speed(method))
    print("", torch.cuda.get_device_name(), *rows, sep="\n")
    if method == "rsfd":
        print(f"An epoch of full MSR-VTT: {MSRVTT_CAPTIONS / rows[0]['ours']:.1f} s")
    assert all(row["ours"] > 0 for row in rows)


def test_decoding_runs_at_the_released_size():
    rate, captions = decoding.beam_rate()
    print(f"\nbeam: {rate:.0f} clips/s; VLTinT: {decoding.paragraph_rate():.0f} sentences/s")
    print(*decoding.matching_speed())
    assert len(set(captions)) >= decoding.TOPICS / 2
