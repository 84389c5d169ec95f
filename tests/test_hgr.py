from dataclasses import replace

import numpy as np
import plain_hgr
import pytest
import torch
from support import animal_clips, animal_graphs, small_retriever, vocabulary_of

from vidlex.models.hgr import gallery
from vidlex.models.hgr.config import RankingConfig
from vidlex.models.hgr.frozen import FOCUS
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.model import Queries, ranking_loss, softmax_loss
from vidlex.models.hgr.objective import Ranking, query_encoder
from vidlex.models.hgr.roles.spans import Labelled, Role
from vidlex.models.hgr.text import Caption
from vidlex.nn.matching import Frames, focused_scores, frozen_frames
from vidlex.training.features import ClipFeatures
from vidlex.training.loop import fit

CLIPS, FEATURES = animal_clips(60)
FEATURES = ClipFeatures([torch.cat(FEATURES.tables, 1)], FEATURES.ranges[:1])
VOCABULARY, GRAPHS = vocabulary_of(CLIPS), animal_graphs(CLIPS)
TWO_VERBS = Labelled(
    "a dog runs and jumps here".split(),  # noqa: SIM905
    [
        [Role(0, 2, "ARG0"), Role(2, 3, "V")],
        [Role(0, 2, "ARG0"), Role(4, 5, "V"), Role(5, 6, "ARG1")],
    ],
)
ODD = [TWO_VERBS, Labelled(["yak"], []), Labelled(["a", "new", "cat"], [], [Role(0, 3, "NOUN")])]
CAPTIONS = [Caption.encode(g, VOCABULARY) for g in [*map(Graph.build, ODD), *GRAPHS.values()][:14]]
SWITCHES = [
    {},
    {"form": "released"},
    {"graph": False},
    {"graph_attention": False},
    {"roles": False},
    {"video_hierarchy": False},
]


def frames(count=7):
    torch.manual_seed(1)
    return torch.randn(count, 5, 12), torch.arange(5) <= torch.arange(count)[:, None] % 5


@pytest.mark.parametrize("changes", SWITCHES, ids=str)
def test_blocked_scores_equal_the_naive_ones(changes, monkeypatch):
    monkeypatch.setattr(gallery, "CAPTIONS_AT_ONCE", 3)
    model, (rows, real) = small_retriever(VOCABULARY, **changes).eval(), frames()
    blocked = Gallery(model, zip(rows.split(3), real.split(3), strict=True))
    naive = plain_hgr.scores(model, CAPTIONS, rows, real).detach()
    np.testing.assert_allclose(blocked.scores(Queries(CAPTIONS, None)), naive, atol=2e-6)
    levels = [blocked.scores(Queries(CAPTIONS, None), level) for level in model.levels]
    np.testing.assert_allclose(np.mean(levels, 0), naive, atol=2e-6)


@pytest.mark.parametrize("changes", SWITCHES, ids=str)
def test_gradients_equal_the_naive_ones(changes):
    model, (rows, real) = small_retriever(VOCABULARY, **changes).eval(), frames()
    fast = model.fuse(
        model.match(model.encode_queries(Queries(CAPTIONS, None)), model.encode_clips(rows, real))
    )
    weights = torch.randn(fast.shape)
    ours, theirs = (
        torch.autograd.grad((scores * weights).sum(), list(model.parameters()))
        for scores in (fast, plain_hgr.scores(model, CAPTIONS, rows, real))
    )
    torch.testing.assert_close(ours, theirs, atol=2e-5, rtol=1e-3)


def test_each_switch_changes_the_model():
    shapes = [
        {name: p.shape for name, p in small_retriever(VOCABULARY, **changes).named_parameters()}
        for changes in SWITCHES
    ]
    assert all(shapes.count(shape) == 1 for shape in shapes)


@pytest.mark.parametrize("loss", [lambda *a: ranking_loss(*a, 0.2, True), softmax_loss])
def test_a_clips_other_captions_are_no_negatives(loss):
    own, right = torch.tensor([0, 0, 1]), torch.tensor([[1, 0], [1, 1], [0, 1]]).bool()
    scores = torch.tensor([[0.5, 0.4], [0.9, 2.0], [0.1, 0.5]], requires_grad=True)
    loss(scores, own, right).backward()
    assert scores.grad[1, 1] == 0  # the caption is also the other clip's
    assert scores.grad[1, 0] <= 0  # and does not count against its own clip's first caption
    assert scores.grad[0, 1] > 0


def test_the_ranking_loss_takes_the_hardest_negative_in_each_direction():
    scores = torch.tensor([[0.5, 0.4, 0.45], [0.0, 0.9, 0.0], [0.35, 0.0, 0.9]])
    loss = ranking_loss(scores, torch.arange(3), torch.eye(3).bool(), 0.2, True)
    assert loss.item() == pytest.approx((0.15 + 0.05) / 3)


def test_a_batch_marks_a_caption_as_right_for_every_clip_that_has_it(monkeypatch):
    model = small_retriever(VOCABULARY)
    split = CLIPS, FEATURES
    objective = Ranking(
        model, RankingConfig(batch_size=60), split, split, query_encoder(model, GRAPHS, None)
    )
    monkeypatch.setattr(model, "losses", lambda *arguments: arguments[4])
    batches = objective.batches(0, np.random.default_rng(0))
    assert sum(len(part) for rows, _ in batches for _, part in rows) == 180
    rows, texts = batches[0][0], list(GRAPHS)
    expected = [[texts[t] in CLIPS[c].captions for c, _ in rows] for _, part in rows for t in part]
    assert objective.losses(batches[0], None).tolist() == expected
    assert np.sum(expected) > len(expected)


def sentence_vectors(texts):
    """An image-text model of sorts: it knows the animals, and mixes up the verbs."""
    names = ["dog", "cat", "bird", "horse", "otter", "yak", "jumps", "runs", "sleeps", "", "", ""]
    return np.array([[name in text.split() for name in names] for text in texts], np.float32)


@pytest.mark.parametrize(
    "changes",
    [{}, {"form": "released"}, {"graph": False}, {"frozen": True, "graph": False}],
    ids=str,
)
def test_it_learns_to_retrieve(changes):
    model, split = small_retriever(VOCABULARY, **changes), (CLIPS, FEATURES)
    config = RankingConfig(epochs=20, batch_size=60, learning_rate=0.3 if model.space else 0.01)
    objective = Ranking(model, config, split, split, query_encoder(model, GRAPHS, sentence_vectors))
    history = fit(model, objective, config, 0, pretrained=True)
    assert history[0]["validation"] < 350 < 450 < max(row["validation"] for row in history)


def test_a_frozen_start_begins_at_the_frozen_score_and_ignores_other_queries():
    model, (rows, real) = small_retriever(VOCABULARY, frozen=True).eval(), frames()
    queries = Queries(CAPTIONS, torch.randn(len(CAPTIONS), 12))
    untrained = focused_scores(queries.sentences, frozen_frames(rows, real), FOCUS)
    own = Gallery(model, [(rows, real)]).scores(queries, "frozen")
    np.testing.assert_allclose(own, untrained, atol=1e-6)

    model.calibrate(torch.randn(50, 12), torch.randn(50, 12) + 1)
    together = Gallery(model, [(rows, real)]).scores(queries)
    alone = Gallery(model, [(rows[2:3], real[2:3])]).scores(
        Queries(CAPTIONS[4:5], queries.sentences[4:5])
    )
    assert alone[0, 0] == pytest.approx(together[4, 2], abs=1e-6)
    model.config = replace(model.config, graph_weight=0.0)
    assert not np.allclose(Gallery(model, [(rows, real)]).scores(queries), together)


def test_infinite_focus_is_the_cosine_with_the_mean_frame():
    rows, real = frames()
    sentences = torch.randn(3, 12)
    means = (rows * real[..., None]).sum(1)
    expected = torch.cosine_similarity(sentences[:, None], means, dim=-1)
    torch.testing.assert_close(
        focused_scores(sentences, Frames.of(rows, real, True), torch.inf), expected
    )
