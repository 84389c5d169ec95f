from collections import Counter

import numpy as np
import pytest
import torch
from support import CAPTIONERS, captioner_data, small_captioner, vocabulary_of

from vidlex.decoding.beam import beam_search, top_k
from vidlex.decoding.interface import BANNED
from vidlex.decoding.sampling import sample
from vidlex.text.vocabulary import BOS, EOS, PAD
from vidlex.training.packing import pack


@pytest.fixture(params=CAPTIONERS)
def model(request):
    """A captioner that carries the `inputs` of seven clips."""
    clips, features = captioner_data(request.param, 7)
    model = small_captioner(request.param, vocabulary_of(clips)).eval()
    model.inputs = features(np.arange(7), model.readings)
    with torch.no_grad():
        model.head.weight *= 2 if request.param != "lstm" else 60
        model.starts = [model.start([x[n : n + 1] for x in model.inputs]) for n in range(7)]
        yield model


def recomputed(model, clip, prefix):
    """The next logits, from the whole prefix and no cache."""
    batch = pack([[[*prefix, EOS]]], False)
    return model.head(model.states(model.starts[clip], batch)[0, len(prefix) - 1])


def test_cached_steps_equal_recomputation_after_reordering(model):
    _, state = model.step(torch.full((7, 1), BOS), model.start(model.inputs))
    state = model.select(state, torch.tensor([1, 4, 6]), torch.zeros(3, 2, dtype=torch.long))
    _, state = model.step(torch.tensor([[4, 5], [6, 7], [8, 9]]), state)
    state = model.select(state, torch.tensor([2, 0]), torch.tensor([[1, 1, 0], [0, 1, 0]]))
    logits, _ = model.step(torch.tensor([[4, 5, 6], [7, 8, 9]]), state)
    prefixes = {6: [[9, 4], [9, 5], [8, 6]], 1: [[4, 7], [5, 8], [4, 9]]}
    for row, (clip, group) in zip(logits, prefixes.items(), strict=True):
        expected = torch.stack([recomputed(model, clip, [BOS, *prefix]) for prefix in group])
        torch.testing.assert_close(row, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("words", "k"), [(128, 1), (1000, 5), (1024, 5), (40, 5)])
def test_the_grouped_ranking_equals_topk(words, k):
    scores = torch.randn(30, 3, words, generator=torch.Generator().manual_seed(0))
    scores[0, :, -k:] += 9  # in no whole group
    scores[1, :, :: words // 32] += 9  # all in one
    torch.testing.assert_close(tuple(top_k(scores, k)), tuple(scores.topk(k)))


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
    found = beam_search(model, model.inputs, width, max_words).tolist()
    expected = [plain_beam(model, clip, width, max_words) for clip in range(7)]
    assert [[token for token in row if token != PAD] for row in found] == expected


def test_samples_follow_the_models_distribution_and_stop_at_the_end(model):
    model.head.weight[EOS] = model.head.weight[recomputed(model, 0, [BOS]).argmax()] * 0.8
    greedy = (torch.arange(3000) == 0).expand(7, -1)
    drawn = sample(model, model.start(model.inputs), greedy, 2)
    assert not torch.isin(drawn[..., 0], torch.tensor(BANNED)).any()
    assert torch.equal(drawn[..., 1:] == PAD, (drawn[..., :-1] == EOS).cumsum(-1) > 0)
    for clip in (0, 6):
        prefix, rows = [BOS], drawn[clip]
        for position in range(2):
            logits = recomputed(model, clip, prefix)
            logits[BANNED] = -torch.inf
            counts = Counter(rows[:, position].tolist())
            shares = [counts[word] / len(rows) for word in range(len(logits))]
            assert shares == pytest.approx(logits.softmax(-1).tolist(), abs=2 / len(rows) ** 0.5)
            if not position:
                assert drawn[clip, 0, 0] == logits.argmax()
            logits[EOS] = -torch.inf
            prefix.append(int(logits.argmax()))
            rows = rows[rows[:, position] == prefix[-1]]
