import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidlex.core.corpus import Clip, Video
from vidlex.core.errors import VidlexError
from vidlex.metrics import retrieval
from vidlex.metrics.retrieval import Benchmark, Choice, median_ranks, outcome_measures
from vidlex.training.retrieval import outcome


def clips_of(captions, queries=()):
    asked = dict(enumerate(queries))
    return [
        Clip(str(n), Video(str(n), "test", [], query=asked.get(n)), None, c)
        for n, c in enumerate(captions)
    ]


@given(
    st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=3), min_size=2, max_size=6),
    st.integers(0, 99),
)
def test_ranks_equal_counting_by_hand(captions, seed):
    benchmark = Benchmark.of(clips_of(captions))
    scores = (
        np.random.default_rng(seed)
        .integers(3, size=(len(benchmark.queries), len(captions)))
        .astype(np.float32)
    )
    right = np.array([[query in group for group in captions] for query in benchmark.queries])
    ranks = benchmark.ranks(scores)
    for name, rows in {
        "t2v": zip(scores, right, strict=True),
        "v2t": zip(scores.T, right.T, strict=True),
    }.items():
        assert ranks[name].tolist() == [1 + (s[~r] >= s[r].max()).sum() for s, r in rows]


def values(score, clips, choices=()):
    found = outcome(score, clips, choices)
    return {name: m.value for name, m in outcome_measures(found, clips).items()} | median_ranks(
        found
    )


def test_a_constant_scorer_comes_last_and_a_perfect_one_first():
    clips = clips_of([[f"w{n}"] for n in range(20)])
    choices = [Choice(n, "kind", f"w{n}", "other") for n in range(20)]
    blind = values(lambda texts, some, _: np.zeros((len(texts), len(some))), clips, choices)
    assert (blind["rsum"], blind["t2v_MedR"], blind["v2t_MnR"], blind["selection_kind"]) == (
        0,
        20,
        20,
        50,
    )

    def perfect(texts, some, level):
        return np.array([[float(text == f"w{n}") for n in some] for text in texts])

    seeing = values(perfect, clips, choices)
    assert (seeing["rsum"], seeing["selection_kind"], seeing["shuffled_kind"]) == (600, 100, 50)


def test_fixed_queries_choose_the_gallery_and_each_has_one_right_clip():
    clips = clips_of([["x"]] * 4, ["A dog.", None, "a dog", "a cat"])
    benchmark = Benchmark.of(clips)
    assert (benchmark.gallery, benchmark.queries) == ([0, 2, 3], ["a dog", "a dog", "a cat"])
    found = values(lambda *_: np.array([[2.0, 1, 0], [2, 1, 0], [0, 0, 1]]), clips)
    assert found["t2v_R@1"] == pytest.approx(200 / 3)
    assert found["v2t_R@1"] == pytest.approx(100 / 3)


def test_scores_that_are_not_finite_and_too_many_pairs_are_refused(monkeypatch):
    clips = clips_of([["a"], ["b"]])
    with pytest.raises(VidlexError, match="not finite"):
        Benchmark.of(clips).ranks(np.array([[1, np.nan], [0, 1]]))
    monkeypatch.setattr(retrieval, "MAX_PAIRS", 3)
    with pytest.raises(VidlexError, match="the limit is 3 pairs"):
        Benchmark.of(clips)
