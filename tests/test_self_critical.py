from dataclasses import replace

import numpy as np
import pytest
import torch
from pycocoevalcap.cider.cider import Cider
from support import CAPTIONERS, captioner_data, small_captioner, targets_of, vocabulary_of

from vidlex.data.records import read_records
from vidlex.decoding.interface import BANNED
from vidlex.metrics.cider import CiderD
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import BOS, EOS, PAD
from vidlex.training.captioning import Likelihood
from vidlex.training.config import SelfCriticalConfig, TrainingConfig
from vidlex.training.loop import fit
from vidlex.training.self_critical import SelfCritical, advantages, policy_loss

CONFIG = SelfCriticalConfig(epochs=8, batch_size=40, learning_rate=0.001, beam=1)
SAMPLES = torch.tensor(
    [[[4, 5, EOS, PAD], [6, EOS, PAD, PAD]], [[7, 8, 9, 4], [EOS, PAD, PAD, PAD]]]
)
every_captioner = pytest.mark.parametrize("kind", CAPTIONERS)


def setup(kind, config=CONFIG, max_words=8):
    train, val = captioner_data(kind, 41), captioner_data(kind, 20, seed=1)  # a last batch of one
    model = small_captioner(kind, vocabulary_of(train[0], max_words))
    return model, SelfCritical(model, config, train, val), train, val


def test_both_baselines():
    rewards = np.array([[1, 0, 0.5]])
    assert advantages(rewards).tolist() == [[0.75, -0.75, 0]]
    assert advantages(rewards, np.array([0.25])).tolist() == [[0.75, -0.25, 0.25]]


@every_captioner
def test_the_loss_is_for_the_policy_that_sampled_and_ignores_what_follows_the_end(kind):
    model, _, (_, features), _ = setup(kind)
    start = model.eval().start(features(np.arange(2), model.readings))
    advantage, terms = np.array([[0.5, -1.0], [2.0, 0.25]]), []
    for clip, row in enumerate(SAMPLES.tolist()):
        for ids, weight in zip(row, advantage[clip], strict=True):
            state = model.select(start, torch.tensor([clip]), torch.tensor([[0]]))
            for token, target in zip([BOS, *ids], filter(None, ids), strict=False):
                logits, state = model.step(torch.tensor([[token]]), state)
                allowed = logits[0, 0].index_fill(0, torch.tensor(BANNED), -torch.inf)
                terms.append(-weight * allowed.log_softmax(-1)[target])
    ours = policy_loss(model, start, SAMPLES, advantage)
    torch.testing.assert_close(ours, torch.stack(terms).mean())
    assert policy_loss(model, start, SAMPLES.where(SAMPLES != PAD, 5), advantage) == ours


@every_captioner
def test_equal_rewards_give_no_gradient(kind):
    model, objective, _, _ = setup(kind)
    objective.reward = lambda said, clips: np.full(len(said), 0.3)
    objective.losses([0, 1, 2], np.random.default_rng(0))["loss"].backward()
    assert all(not w.grad.any() for w in model.parameters() if w.grad is not None)


@every_captioner
@pytest.mark.parametrize("mixed", [False, True])
def test_the_weights_that_decode_are_the_ones_that_learn(kind, mixed):
    model, objective, _, _ = setup(kind, max_words=60)
    buffers = [buffer.clone() for buffer in model.buffers()]
    with torch.autocast("cpu", enabled=mixed):
        terms = objective.losses(range(1, 9), np.random.default_rng(0))
    terms["loss"].backward()
    unused = [name for name, w in model.named_parameters() if w.grad is None or not w.grad.any()]
    assert all(name.startswith("neighbours") for name in unused), unused
    torch.testing.assert_close(list(model.buffers()), buffers)
    assert list(terms) == ["loss", "sample reward", "greedy reward", "length", "bad endings"]


def test_the_reward_counts_the_end_and_gives_unknown_words_nothing():
    _, objective, (clips, _), _ = setup("rsfd")
    words = clips[0].captions[2].split()
    said = [[*words, last] for last in ("<eos>", "<unk>", "unheard")]
    ended, unknown, unheard = objective.reward(said, np.zeros(3, int))
    assert ended > unknown == pytest.approx(unheard)


@every_captioner
@pytest.mark.parametrize("baseline", ["mean", "greedy"])
def test_reward_rises(kind, baseline):
    config = replace(CONFIG, baseline=baseline, samples=16, batch_size=16 * 14, epochs=16)
    model, objective, train, val = setup(kind, config)
    first = TrainingConfig(4, 24, 0.005, 1.0, weight_decay=0.0, beam=1)
    supervise = None if kind == "best" else targets_of(train[0]).supervisor(torch.device("cpu"))
    fit(model, Likelihood(model, first, train, val, supervise), first, 0)
    history = fit(model, objective, config, 0, pretrained=True)
    assert history[-1]["sample reward"] > 1.15 * history[1]["sample reward"]


def test_the_starting_weights_win_if_tuning_only_hurts():
    model, objective, _, _ = setup("rsfd")
    before, scores = model.head.weight.clone(), iter([5.0, 1.0])
    objective.validate = lambda: next(scores)
    history = fit(model, objective, replace(CONFIG, epochs=1), 0, pretrained=True)
    assert [row["epoch"] for row in history] == [0, 1]
    assert torch.equal(model.head.weight, before)


def test_the_reward_equals_pycocoevalcap_on_real_captions(real):
    clips = {}
    for record in read_records(real / "msrvtt/test_videodatainfo.json.zip"):
        clips.setdefault(record.video, []).append([*tokenize(record.caption), "<eos>"])
    groups = list(clips.values())[:600]
    truths = {n: [" ".join(words) for words in group[1:]] for n, group in enumerate(groups)}
    _, plain = Cider().compute_score(truths, {n: [" ".join(g[0])] for n, g in enumerate(groups)})
    ours = CiderD([group[1:] for group in groups])([group[0] for group in groups])
    assert ours == pytest.approx(plain, abs=1e-6)
