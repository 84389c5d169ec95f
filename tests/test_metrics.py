import math
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from vidlex.data.toy.language import describe
from vidlex.data.toy.story import draw_story
from vidlex.metrics.bootstrap import bootstrap
from vidlex.metrics.cider import CiderD
from vidlex.metrics.coco import coco_measures
from vidlex.metrics.java import ptb_tokenize
from vidlex.metrics.longtail import LongTail, distinct_words
from vidlex.metrics.measure import Measure, mean_measure, percentage
from vidlex.metrics.rouge import rouge_l


def test_scores_and_resamples_equal_pycocoevalcap():
    rng = Random(0)
    stories = [draw_story(rng, 1) for _ in range(30)]
    references = [[describe(story, 0, rng).text for _ in range(4)] for story in stories]
    captions = [describe(story, 0, rng).text for story in stories]
    captions[:4] = [references[0][0], "A (big) Ball, I cannot see!", "zzz", "the ball's 1 1/2 m"]
    other, ours = coco_measures([captions[::-1], captions], references)
    assert other["CIDEr"].value < ours["CIDEr"].value

    tokenize = PTBTokenizer().tokenize
    truths = tokenize({n: [{"caption": text} for text in g] for n, g in enumerate(references)})
    output = tokenize({n: [{"caption": text}] for n, text in enumerate(captions)})
    assert ours["CIDEr"].value == pytest.approx(100 * Cider().compute_score(truths, output)[0])
    meteor = Meteor()
    for drawn in (list(range(30)), [0, 0, 1, 5, 5, 5, 9]):
        pair = [{n: side[clip] for n, clip in enumerate(drawn)} for side in (truths, output)]
        theirs = {
            "BLEU-4": Bleu().compute_score(*pair, verbose=0)[0][3],
            "METEOR": meteor.compute_score(*pair)[0],
            "ROUGE-L": Rouge().compute_score(*pair)[0],
        }
        for name, value in theirs.items():
            measure = Measure(ours[name].statistics[drawn], ours[name].aggregate)
            assert measure.value == pytest.approx(100 * value, abs=1e-9), name


def test_a_captions_tokens_do_not_depend_on_the_next_one():
    results = [ptb_tokenize(["it has vitamin C.", after]) for after in ("The end", "more")]
    assert results[0]["it has vitamin C."] == results[1]["it has vitamin C."]


SENTENCES = st.lists(st.sampled_from("abcde"), min_size=1, max_size=9)


@given(st.lists(st.tuples(SENTENCES, st.lists(SENTENCES, min_size=1, max_size=4)), min_size=1))
def test_the_fast_cider_equals_pycocoevalcap(clips):
    candidates = [[*candidate, *"xyx"[: len(candidate) % 4]] for candidate, _ in clips]
    truths = {n: [" ".join(text) for text in group] for n, (_, group) in enumerate(clips)}
    _, plain = Cider().compute_score(truths, {n: [" ".join(c)] for n, c in enumerate(candidates)})
    scorer = CiderD([group for _, group in clips])
    assert scorer(candidates) == pytest.approx(plain, abs=1e-9)
    assert scorer(candidates[::-1], np.arange(len(clips))[::-1]) == pytest.approx(plain[::-1])
    assert scorer([[]] * len(clips)).tolist() == [0] * len(clips)


@given(SENTENCES, st.lists(SENTENCES, min_size=1, max_size=4), st.integers(1, 12))
def test_the_fast_rouge_equals_pycocoevalcap(words, references, times):
    candidate, texts = " ".join(words * times), [" ".join(text) for text in references]
    assert rouge_l(candidate, references) == pytest.approx(Rouge().calc_score([candidate], texts))


def test_long_tail_metrics():
    classes = {"a": "HFT", "dog": "HFT", "pug": "LFT", "yak": "LFT", "ski": "UMT"}
    long_tail = LongTail([["a pug", "a dog"], ["a yak ski unseen"]], classes, ["A pug."])
    values = {name: m.value for name, m in long_tail(["a pug", "pug pug dog unseen"]).items()}
    assert math.isnan(values.pop("UMT precision"))
    assert values == pytest.approx(
        {"HFT recall": 100 / 3, "HFT precision": 50, "LFT recall": 50, "LFT precision": 50}
        | {"UMT recall": 0, "novel captions": 50, "bad endings": 0}
    )
    assert long_tail(["a dog with a", "a dog"])["bad endings"].value == 50
    assert distinct_words(["a pug", "A dog."]) == 3


SCORES = np.random.default_rng(0).normal(size=400)


def test_identical_systems_do_not_differ():
    runs = [mean_measure(SCORES), mean_measure(SCORES**2)]
    assert bootstrap(runs, runs) == (0, 0, 0, 1)


def test_the_interval_matches_theory_and_pairing_cancels_the_videos():
    alone = bootstrap([mean_measure(SCORES)])
    assert alone.high - alone.low == pytest.approx(2 * 196 * SCORES.std() / 20, rel=0.08)
    paired = bootstrap([mean_measure(SCORES + 0.01)], [mean_measure(SCORES)])
    assert paired[:3] == pytest.approx((1, 1, 1))
    assert 0 < paired.p < 0.002


def test_seeds_and_clips_of_one_video_widen_the_interval():
    seeds = [mean_measure(SCORES + shift) for shift in (0.5, -0.3)]
    assert bootstrap(seeds, [mean_measure(SCORES)])[:3] == pytest.approx((10, -30, 50))
    repeated = [mean_measure(SCORES.repeat(9))]
    grouped = bootstrap(repeated, videos=np.arange(400).repeat(9))
    assert grouped == pytest.approx(bootstrap([mean_measure(SCORES)]))


def test_a_ratio_is_aggregated_again_and_not_averaged():
    statistics = np.tile([[1.0, 1.0], [0.0, 99.0]], (200, 1))
    estimate = bootstrap([Measure(statistics, percentage)])
    assert estimate.low < estimate.value == 1 < estimate.high < 2
