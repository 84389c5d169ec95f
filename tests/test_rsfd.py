from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import animal_clips, vocabulary_of

from vidlex.core.corpus import Clip, Event, Video
from vidlex.models import rsfd
from vidlex.models.method import StudyData
from vidlex.models.registry import find_method
from vidlex.models.rsfd.diffusion import FrequencyDiffusion
from vidlex.text.vocabulary import TextConfig, Vocabulary
from vidlex.training.features import Reading
from vidlex.training.packing import pack

CLIPS, FEATURES = animal_clips(12)
VOCABULARY = vocabulary_of(CLIPS)
CONFIG = rsfd.Config(width=16, layers=2, heads=2, rows=3, dss_sampling=False)
ROWS = [
    [VOCABULARY.encode(text.split()) for text in clip.captions[n:]]
    for n, clip in enumerate(CLIPS[:3])
]
INPUTS = FEATURES(np.arange(3), [Reading("parts", 3)] * 2)


def build(**changes):
    torch.manual_seed(0)
    return rsfd.Model(replace(CONFIG, **changes), [6, 6], VOCABULARY).eval()


def losses(model):
    return model.losses(INPUTS, pack(ROWS, model.reads_eos))


def diffused(diffusion, table):
    return diffusion(torch.arange(len(table)), table, diffusion.means(table))


def test_the_released_size():
    words = {f"w{n}": 1 for n in range(9468 - 4)}
    vocabulary = Vocabulary(words, 18, {"ratio": dict.fromkeys(words, "UMT")})
    model = rsfd.Model(rsfd.Config(window=1), [2048, 2048], vocabulary)
    assert sum(weights.numel() for weights in model.parameters()) == 17_058_304


def test_diffusion_equals_a_loop_in_value_and_gradient():
    torch.manual_seed(0)
    table, rare, common = torch.randn(30, 8, requires_grad=True), list(range(12, 28)), [4, 5, 6, 9]
    groups = {word: [word] for word in range(30)}
    for word in rare:
        groups[max(common, key=lambda host: table[word] @ table[host])].append(word)
    plain = torch.stack([table[group].mean(0) for group in groups.values()])
    ours = diffused(FrequencyDiffusion(rare, common, 30), table)
    torch.testing.assert_close(ours, plain)
    weights = torch.randn(30, 8)
    weights[0] = 0  # padding learns nothing
    torch.testing.assert_close(*(torch.autograd.grad(x, table, weights) for x in (ours, plain)))
    others = [word for word in range(30) if word not in common]
    assert torch.equal(ours[others], table[others])


def test_diffusion_with_ties_or_an_empty_class():
    table = torch.ones(8, 2)
    assert FrequencyDiffusion([6, 7], [4, 5], 8).hosts(table).tolist() == [4, 4]
    assert FrequencyDiffusion([6], [], 8).means(table) is None
    assert FrequencyDiffusion([], [4], 8).means(table) is None


def plain_states(model, clip, tokens):
    """One caption through the paper's equations, with torch's own attention."""

    def attention(module, x, source, causal):
        keys, values = module.key_value(source).chunk(2, -1)
        heads = (t.view(len(t), 2, -1).transpose(0, 1) for t in (module.query(x), keys, values))
        mixed = F.scaled_dot_product_attention(*heads, is_causal=causal)
        return module.out(mixed.transpose(0, 1).flatten(1))

    memory = []
    for encoder, rows in zip(model.encoders, INPUTS, strict=True):
        u = encoder.embed(rows[clip])
        c, g = encoder.candidate_and_gate(u).chunk(2, -1)
        memory.append(encoder.norm(g.sigmoid() * u + (1 - g.sigmoid()) * c.tanh()))
    table = diffused(model.diffusion, model.embedding.weight)
    h = model.norm(table[tokens] + model.positions.weight[: len(tokens)])
    for layer in model.layers:
        a = h + attention(layer.words, h, h, True)
        b = a + attention(layer.video, a, torch.cat(memory), False)
        h = b + layer.feed_forward(b)
    return h


@pytest.mark.parametrize("window", [1, 3, 7, 21])
def test_the_packed_loss_equals_one_caption_at_a_time(window):
    model, total = build(window=window), 0
    for clip, captions in enumerate(ROWS):
        for ids in captions:
            h, targets = plain_states(model, clip, ids), ids[1:]
            heads = [(0, h, 1)] + [
                (k, project(h), 0.3 / (window - 1))
                for k, project in zip(model.offsets, model.neighbours, strict=True)
            ]
            for k, states, weight in heads:
                log_probs = model.head(states).log_softmax(-1)
                for t in range(len(ids)):
                    if 0 <= t + k < len(targets):
                        total = total - weight * log_probs[t, targets[t + k]] / 6
    ours = losses(model)["loss"]
    torch.testing.assert_close(ours, total)
    shared = [model.embedding.weight, model.head.weight, model.encoders[0].embed.weight]
    expected = torch.autograd.grad(total, shared)
    torch.testing.assert_close(torch.autograd.grad(ours, shared), expected, atol=1e-4, rtol=1e-4)


def test_the_loss_of_one_drawn_neighbour_averages_to_that_of_all(monkeypatch):
    model, whole = build(dss_sampling=True), losses(build())
    draws, terms = torch.randint(4, (1000,)), []
    for turn in range(4):
        turned = (draws + turn) % 4
        monkeypatch.setattr(torch, "randint", lambda high, size, d=turned: d[: size[0]])
        terms.append(losses(model)["neighbours"])
    torch.testing.assert_close(torch.stack(terms).mean(), whole["neighbours"])
    assert len({term.item() for term in terms}) == 4


def test_each_switch_matters_and_both_off_is_the_baseline():
    baseline = losses(build(fad=False, window=1))["loss"]
    torch.testing.assert_close(losses(build(fad=False, dss_weight=0.0))["loss"], baseline)
    changed = [{"window": 1}, {"window": 1, "rule": "count"}, {"fad": False}]
    values = [baseline, *(losses(build(**change))["loss"] for change in changed)]
    assert len({round(value.item(), 4) for value in values}) == 4


def test_a_token_changes_no_earlier_state_and_no_other_caption():
    model, batch = build(), pack(ROWS, True)
    before = model.states(model.start(INPUTS), batch)
    batch.tokens[0, 2] = len(VOCABULARY) - 1
    moved = (model.states(model.start(INPUTS), batch) != before).any(-1)
    assert moved.nonzero().tolist() == [[0, t] for t in range(2, len(ROWS[0][0]))]


def test_host_words_pair_the_classes():
    classes, hosts = VOCABULARY.classes["ratio"], build().host_words()
    assert set(hosts) == {word for word in classes if classes[word] == "LFT"} != set()
    assert {classes[host] for host in hosts.values()} == {"HFT"}


@pytest.mark.parametrize(("captions", "idle"), [(1, True), (30, False)])
def test_diffusion_says_when_no_word_is_rare(captions, idle):
    """With one short caption a video, every word is a large share of its video's words."""
    texts = [*["a dog runs"] * (captions - 1), "a dog trots"]
    video = Video("dog", "train", [Event(texts)])
    vocabulary = Vocabulary.build([text.split() for text in texts], TextConfig())
    stores, clips = {"frames": SimpleNamespace(width=6)}, [Clip("dog", video, None, texts)]
    data = StudyData({"train": clips}, stores, vocabulary, torch.device("cpu"), None, None)
    method = find_method("rsfd")
    model = method.build(method.Config(width=16, heads=2), data)
    assert ("idle" in method.diagnose(model, data)) == idle
