import pytest
import torch
import torch.nn.functional as F

from vidlex.nn.attention import attend
from vidlex.nn.dropout import Dropout
from vidlex.nn.kv_cache import KVCache
from vidlex.nn.linear import linear
from vidlex.nn.word_loss import word_losses


def gradients(output, *inputs):
    weights = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    return torch.autograd.grad((output * weights).sum(), inputs)


@pytest.mark.parametrize(("mixed", "tolerance"), [(False, 1e-5), (True, 0.06)])
def test_word_losses_equal_cross_entropy(mixed, tolerance):
    torch.manual_seed(0)
    states, weight = (
        torch.randn(13, 8, requires_grad=True),
        torch.randn(30, 8).mul(0.3).requires_grad_(),
    )
    targets, bias = torch.randint(30, (13,)), torch.randn(30, requires_grad=True)
    plain = F.cross_entropy(states @ weight.T + bias, targets, reduction="none")
    with torch.autocast("cpu", enabled=mixed):
        ours = word_losses(states, weight, targets, bias)
    close = {"atol": tolerance, "rtol": tolerance}
    torch.testing.assert_close(ours, plain, **close)
    torch.testing.assert_close(
        gradients(ours, states, weight, bias), gradients(plain, states, weight, bias), **close
    )


@pytest.mark.parametrize("shape", [(301, 256), (7, 43, 256)])
@pytest.mark.parametrize("mixed", [False, True])
def test_a_large_product_equals_torchs(shape, mixed):
    torch.manual_seed(0)
    inputs = torch.randn(shape[::-1]).transpose(0, -1), torch.randn(300, 256) / 16, torch.randn(300)
    with torch.no_grad(), torch.autocast("cpu", enabled=mixed):
        tolerance = 0.05 if mixed else 1e-4
        torch.testing.assert_close(linear(*inputs), F.linear(*inputs), atol=tolerance, rtol=0)


def test_attention_equals_the_fused_kernel():
    torch.manual_seed(0)
    inputs = [torch.randn(2, 3, 5, 4, requires_grad=True) for _ in range(3)]
    bias = torch.full((5, 5), -torch.inf).triu(1)
    ours, plain = attend(*inputs, bias), F.scaled_dot_product_attention(*inputs, is_causal=True)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(gradients(ours, *inputs), gradients(plain, *inputs))


@pytest.mark.parametrize("p", [0.1, 0.5])
def test_dropout_drops_its_share_in_every_lane_and_keeps_the_mean(p):
    torch.manual_seed(0)
    x, dropout = torch.ones(40_000, 4), Dropout(p)
    y = dropout(x)
    assert (y == 0).float().mean(0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert y.unique().tolist() == pytest.approx([0, 1 / (1 - p)])
    assert dropout(torch.ones(3, 3)).shape == (3, 3)
    assert torch.equal(dropout.eval()(x), x)


def test_a_kv_cache_grows_and_selects_without_changing_its_copies():
    first, second, cache = torch.nn.Identity(), torch.nn.Identity(), KVCache()
    keys = torch.arange(6.0).view(2, 1, 3, 1)
    assert (cache.sequences, cache.length) == (0, 0)
    cache.extend(first, (keys[:, :, :2], -keys[:, :, :2]))
    longer = cache.copy()
    torch.testing.assert_close(
        longer.extend(first, (keys[:, :, 2:], -keys[:, :, 2:])), (keys, -keys)
    )
    assert (cache.length, longer.length) == (2, 3)
    assert longer.extend(second, (keys, keys))[0].shape == keys.shape

    chosen, new = longer.select(torch.tensor([1, 1, 0])), torch.zeros(3, 1, 1, 1)
    assert chosen.extend(first, (new, new))[0][:, 0, 0, 0].tolist() == [3, 3, 0]
    assert (chosen.sequences, longer.sequences) == (3, 2)
