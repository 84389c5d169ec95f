import numpy as np
import plain_vltint
import pytest
import torch
from support import animal_clips, random_streams, small_storyteller, vocabulary_of

from vidlex.core.corpus import Clip, Event, Video, in_time_order
from vidlex.models.vltint import writing
from vidlex.models.vltint.config import ParagraphConfig
from vidlex.models.vltint.model import _targets
from vidlex.models.vltint.objective import Story, Storytelling
from vidlex.models.vltint.sets import HybridAttention
from vidlex.models.vltint.writing import write
from vidlex.text.vocabulary import BOS, EOS, PAD, UNK
from vidlex.training.loop import fit

VOCABULARY = vocabulary_of(animal_clips(60)[0], max_words=6)
DECODERS = [{}, {"decoder": "mart"}, {"decoder": "transformer"}]
SWITCHES = [
    *DECODERS,
    {"attention": "soft"},
    {"attention": "hard"},
    {"environment": []},
    {"agents": None},
    {"scene": None},
    {"environment": [], "scene": None},
]


def batch(model, counts=(4, 1, 3), seed=0):
    rng = np.random.default_rng(seed)
    videos = [[model.encoder.observe(random_streams(rng)) for _ in range(n)] for n in counts]
    words = (rng.integers(4, len(VOCABULARY), rng.integers(1, 7)) for _ in range(sum(counts)))
    return videos, [[BOS, *ids.tolist(), EOS] for ids in words]


@pytest.mark.parametrize("changes", [*SWITCHES, {"memory": 2}], ids=str)
def test_one_pass_without_padding_equals_the_plain_way(changes):
    model = small_storyteller(VOCABULARY, **changes).eval()
    videos, texts = batch(model)
    ours, theirs = model(videos, texts), plain_vltint.forward(model, videos, texts)
    torch.testing.assert_close(ours, theirs, atol=2e-5, rtol=1e-4)
    weights = [torch.randn(part.shape) for part in ours]
    gradients = [
        torch.autograd.grad(output, list(model.parameters()), weights, materialize_grads=True)
        for output in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)


@torch.no_grad()
def recomputed(model, video, tops):
    """Greedy decoding that runs the whole paragraph again for each word."""
    texts = []
    for count in range(1, len(video) + 1):
        text = [BOS]
        while text[-1] != EOS and len(text) < VOCABULARY.max_words + 2:
            logits = plain_vltint.forward(model, [video[:count]], [*texts, [*text, EOS]])[0][-1]
            tops.append(logits.max().item())
            logits[[PAD, UNK, BOS] + [EOS] * (len(text) == 1)] = -torch.inf
            text.append(int(logits.argmax()))
        texts.append(text)
    return [VOCABULARY.decode(text) for text in texts]


@pytest.mark.parametrize("changes", [*DECODERS, {"attention": "soft"}, {"memory": 2}], ids=str)
def test_cached_decoding_equals_full_recomputation(changes, monkeypatch):
    monkeypatch.setattr(writing, "VIDEOS_AT_ONCE", 3)
    model = small_storyteller(VOCABULARY, wild=False, **changes).eval()
    videos, texts = batch(model, (2, 5, 1, 3))
    optimiser = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(40):  # half trained, it ends its sentences at different lengths
        model.losses(videos, texts, None)["loss"].backward()
        optimiser.step()
        optimiser.zero_grad()
    ours, theirs = [], []
    hook = model.head.register_forward_hook(lambda *call: ours.extend(call[2].amax(1).tolist()))
    paragraphs = write(model, videos)
    hook.remove()
    assert paragraphs == [recomputed(model, video, theirs) for video in videos]
    assert sorted(ours) == pytest.approx(sorted(theirs), abs=2e-5)
    assert len({len(sentence.split()) for p in paragraphs for sentence in p}) > 1
    assert write(model, videos, beam=3) == [write(model, [v], beam=3)[0] for v in videos]


@pytest.mark.parametrize("changes", DECODERS, ids=str)
@torch.no_grad()
def test_no_later_token_or_event_changes_an_earlier_one(changes):
    model = small_storyteller(VOCABULARY, **changes).eval()
    [video], _ = batch(model, [3])
    texts = [[BOS, 5, 6, EOS], [BOS, 7, 8, 9, EOS], [BOS, 4, EOS]]
    before = model([video], texts)[0]

    def changed(video, texts):
        after = model([video], texts)[0][: len(before)]
        return ((after - before).abs().amax(1) > 1e-4).int().tolist()

    remembers = int(model.config.decoder != "transformer")
    edited = [texts[0], [BOS, 7, 10, 9, EOS], texts[2]]
    assert changed(video, edited)[:7] == [0, 0, 0, 0, 0, 1, 1]
    assert changed(video, [texts[0], [BOS, 10, 8, 9, EOS], texts[2]])[-1] == remembers
    other = batch(model, [1], seed=5)[0][0][0]
    assert changed([*video[:2], other], [*texts[:2], [BOS, 9, 9, 9, 9, 9, EOS]]) == [0] * 7 + [1, 1]


def test_padding_gets_no_gradient_and_gives_none():
    model = small_storyteller(VOCABULARY).eval()
    videos, texts = batch(model)
    events = [
        e._replace(environment=e.environment.float().requires_grad_()) for v in videos for e in v
    ]
    # The lone event is padded, in events, snippets and words, to the size of its neighbours.
    logits, _ = model([events[:4], events[4:5], events[5:]], texts)
    start = sum(len(text) - 1 for text in texts[:4])
    logits[start : start + len(texts[4]) - 1].square().sum().backward()
    assert [bool(e.environment.grad.any()) for e in events] == [n == 4 for n in range(8)]
    together = [p.grad for p in model.parameters()]
    model.zero_grad()
    model([events[4:5]], texts[4:5])[0].square().sum().backward()
    for padded, p in zip(together, model.parameters(), strict=True):
        if padded is not None:
            torch.testing.assert_close(
                padded, p.grad if p.grad is not None else 0 * p, atol=1e-2, rtol=1e-3
            )

    model.zero_grad()
    model.losses(videos, texts, None)["loss"].backward()
    assert not model.encoder.embedding.weight.grad[PAD].any()


def test_each_switch_changes_the_loss_on_the_same_weights():
    weights, losses = small_storyteller(VOCABULARY).state_dict(), []
    sentences = torch.nn.functional.normalize(torch.randn(8, 8))
    for changes in [*SWITCHES, {"repetition_weight": 0.0}, {"contrastive_weight": 0.0}]:
        model = small_storyteller(VOCABULARY, **changes).eval()
        model.load_state_dict(weights, strict=False)
        losses.append(round(model.losses(*batch(model), sentences)["loss"].item(), 4))
    assert len(set(losses)) == len(losses)


def test_the_losses_follow_their_formulas():
    targets, said = _targets([[BOS, 5, 6, 5, 7, EOS], [BOS, 8, EOS]])
    assert targets.tolist() == [5, 6, 5, 7, EOS, 8, EOS]
    earlier = [[], [5], [6], [5, 6], [5, 6, 7], [], [8]]
    assert [row[row != PAD].tolist() for row in said] == earlier

    model = small_storyteller(VOCABULARY).eval()
    videos, texts = batch(model, [2])[0], [[BOS, 5, 6, 5, 7, EOS], [BOS, 8, EOS]]
    terms, p = model.losses(videos, texts, None), model(videos, texts)[0].softmax(1)
    q = torch.full_like(p, 0.1 / (len(VOCABULARY) - 1)).scatter(
        1, torch.tensor(targets)[:, None], 0.9
    )
    torch.testing.assert_close(terms["words"], (q * (q / p).log()).sum(1).mean())
    penalty = sum(-(1 - p[n, word]).log() for n, words in enumerate(earlier) for word in words)
    torch.testing.assert_close(terms["repetition"], penalty / 7)


def test_hard_attention_keeps_what_stands_out_and_never_nothing():
    attention = HybridAttention(small_storyteller(VOCABULARY).config)
    items = torch.tensor([[3.0, 0], [-3, 0], [0, 0.1], [0.7, 0.7]])
    members = torch.tensor([[0, 1, 2], [0, 1, 2], [3, 3, 3], [-1, -1, -1]])
    reference = torch.tensor([[2.0, 0], [-2, 0], [0.1, 0.3], [0, 0]])
    kept = attention.select(items, members, reference)
    assert kept.tolist() == [[0, -1, -1], [-1, 1, -1], [3, 3, 3], [-1, -1, -1]]


def test_only_people_are_agents_and_they_come_from_the_nearest_keyframe():
    model = small_storyteller(VOCABULARY)
    frames = {"features": np.zeros((3, 6), np.float16), "position": np.array([0.1, 0.5, 0.9])}
    things = {
        "features": np.eye(4, 5, dtype=np.float16),
        "position": np.array([0.2, 0.2, 0.2, 0.7]),
    }
    seen = model.encoder.observe(
        {"frames": frames, "things": things | {"person": np.array([1, 0, 1, 0], bool)}}
    )
    assert seen.detections.argmax(1).tolist() == [0, 2]
    assert seen.agents.tolist() == [[0, 1, -1], [-1, -1, -1], [-1, -1, -1]]


def stories(model, count, events, seed):
    """Every second sentence names the last one's animal, which its features do not show."""
    rng, made = np.random.default_rng(seed), []
    for number in range(count):
        video, clips, seen = Video(f"v{number}", "train", []), [], []
        for turn in range(events):
            animal = animal if turn % 2 else rng.integers(3)  # noqa: F821
            streams = random_streams(rng)
            streams["frames"]["features"][:] = 0 if turn % 2 else np.eye(6)[animal]
            text = f"{['dog', 'cat', 'bird'][animal]} {'sleeps' if turn % 2 else 'runs'}"
            video.events.append(Event([text], (turn, turn + 1)))
            clips.append(Clip(f"v{number}#{turn}", video, (turn, turn + 1), [text]))
            seen.append(model.encoder.observe(streams))
        made.append(Story(clips, seen))
    return made


@pytest.mark.parametrize("changes", DECODERS, ids=str)
def test_only_a_decoder_with_memory_learns_what_depends_on_an_earlier_event(changes):
    model = small_storyteller(VOCABULARY, wild=False, agents=None, scene=None, layers=1, **changes)
    train, val = stories(model, 96, 2, 0), stories(model, 30, 2, 1)
    config = ParagraphConfig(
        epochs=20, batch_size=32, learning_rate=0.004, warmup_steps=5, average=0.5
    )
    fit(model, Storytelling(model, config, train, val), config, 0)
    paragraphs = write(model, [story.events for story in val])
    right = np.equal(
        paragraphs, [[clip.captions[0] for clip in story.clips] for story in val]
    ).mean(0)
    assert right[0] == 1
    assert right[1] < 0.6 if model.config.decoder == "transformer" else right[1] == 1


@pytest.mark.parametrize("changes", DECODERS, ids=str)
def test_no_event_of_a_long_video_is_dropped(changes):
    model = small_storyteller(VOCABULARY, layers=1, **changes)
    [story] = stories(model, 1, 200, 0)
    objective = Storytelling(model, ParagraphConfig(), [story], [story])
    batches = objective.batches(0, np.random.default_rng(0))
    assert sum(len(events) for batch in batches for events, _ in batch) == 200
    assert objective.losses(batches[0], None)["loss"].isfinite()
    [paragraph] = write(model, [story.events])
    assert len(paragraph) == 200
    assert all(paragraph)
    assert in_time_order(story.clips[::-1]) == [story.clips]
