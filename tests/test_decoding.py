import numpy as np
import pytest
import torch
from support import animal_clips, vocabulary_of

from vidlex.decoding.beam import BANNED, beam_search
from vidlex.models import rsfd
from vidlex.text.vocabulary import BOS, EOS, PAD
from vidlex.training.packing import pack

CLIPS, FEATURES = animal_clips(7)
VOCABULARY = vocabulary_of(CLIPS)
INPUTS = FEATURES(np.arange(7), 3)


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = rsfd.Model(rsfd.Config(16, 2, 2, rows=3), [6, 6], VOCABULARY).eval()
    with torch.no_grad():
        model.head.weight *= 2
        yield model


def recomputed(model, clip, prefix):
    """The next logits, from the whole prefix and no cache."""
    batch = pack([[[*prefix, EOS]]], False, torch.device("cpu"))
    states = model.states([rows[clip : clip + 1] for rows in INPUTS], batch)
    return model.head(states[0, len(prefix) - 1])


def test_cached_steps_equal_recomputation_after_reordering(model):
    _, state = model.step(torch.full((7, 1), BOS), model.start(INPUTS))
    state = model.select(state, torch.tensor([1, 4, 6]), torch.zeros(3, 2, dtype=torch.long))
    _, state = model.step(torch.tensor([[4, 5], [6, 7], [8, 9]]), state)
    state = model.select(state, torch.tensor([2, 0]), torch.tensor([[1, 1, 0], [0, 1, 0]]))
    logits, _ = model.step(torch.tensor([[4, 5, 6], [7, 8, 9]]), state)
    prefixes = {6: [[9, 4], [9, 5], [8, 6]], 1: [[4, 7], [5, 8], [4, 9]]}
    for row, (clip, group) in zip(logits, prefixes.items(), strict=True):
        expected = torch.stack([recomputed(model, clip, [BOS, *prefix]) for prefix in group])
        torch.testing.assert_close(row, expected, atol=1e-4, rtol=1e-4)


def plain_beam(model, clip, width, max_words):
    live, finished = [(0.0, [BOS])], []
    for step in range(max_words + 1):
        options = [
            (score + log_prob, [*prefix, token])
            for score, prefix in live
            for token, log_prob in enumerate(
                recomputed(model, clip, prefix).log_softmax(-1).tolist()
            )
            if token not in BANNED and (step or token != EOS)
        ]
        kept = sorted(options, reverse=True)[:width]
        finished += [option for option in kept if option[1][-1] == EOS]
        live = [option for option in kept if option[1][-1] != EOS]
        if len(finished) >= width:
            break
    return max(finished[:width] or live, key=lambda option: option[0] / (len(option[1]) - 1))[1][1:]


@pytest.mark.parametrize(("width", "max_words"), [(1, 8), (3, 8), (5, 2), (30, 3)])
@pytest.mark.parametrize("ending", [0.0, 1.0])
def test_batched_beam_search_equals_the_plain_procedure(model, width, max_words, ending):
    likely = recomputed(model, 0, [BOS, 4]).argmax()
    model.head.weight[EOS] += ending * (model.head.weight[likely] - model.head.weight[EOS]) * 0.9
    found = beam_search(model, INPUTS, width, max_words).tolist()
    expected = [plain_beam(model, clip, width, max_words) for clip in range(7)]
    assert [[token for token in row if token != PAD] for row in found] == expected
