import numpy as np
import pytest
import torch
from support import animal_clips, save_run, small_captioner, vocabulary_of

from vidlex.metrics.cider import CiderD
from vidlex.models.best.consensus import TRUST, consensus, most_agreed
from vidlex.models.best.objective import GradedLikelihood, grade_captions
from vidlex.pipeline.run import Run
from vidlex.training.captioning import generate
from vidlex.training.config import TrainingConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.loop import fit
from vidlex.training.packing import pack

CLIPS, FEATURES = animal_clips(90)
TOKENS = [[text.split() for text in clip.captions] for clip in CLIPS]


def test_the_odd_caption_gets_the_worst_grade_and_a_lone_one_the_best():
    clips = [["what is this thing", "a dog runs fast", "a dog runs", "a dog sits"], ["a cat sits"]]
    grades = grade_captions([[text.split() for text in clip] for clip in clips], 4)
    assert (grades[0][0], sorted(grades[0]), list(grades[1])) == (3, [0, 1, 2, 3], [0])


def test_a_grade_changes_its_own_caption_alone():
    model = small_captioner("best", vocabulary_of(CLIPS)).eval()
    batch = pack([[model.vocabulary.encode(["a", "dog"])] * 2] * 2, False)
    start = model.start(FEATURES(np.arange(2), model.readings))
    plain = model.states(start, batch)
    graded = model.states(start, batch._replace(supervision=torch.tensor([0, 0, 3, 0])))
    changed = (plain - graded).abs().amax(-1) > 1e-5
    assert changed.tolist() == [[False] * 6, [True] * 3 + [False] * 3]


def test_without_repeats_only_function_words_come_twice():
    said = {}
    for repeats in (True, False):
        model = small_captioner("best", vocabulary_of(CLIPS), repeats=repeats)
        model.head.bias.data[model.vocabulary.ids["dog"]] = 200
        model.head.bias.data[model.vocabulary.ids["the"]] = 100
        said[repeats] = generate(model, FEATURES, 2)[0].split()
    assert said[True].count("dog") > 2
    assert sorted(said[False]) == ["dog"] + ["the"] * (len(said[True]) - 1)


def test_borrowed_frequencies_give_the_corpus_scores_and_match_new_phrases():
    corpus, candidates = CiderD(TOKENS), [words for clip in TOKENS[:9] for words in clip]
    clips = np.zeros(len(candidates), np.int64)
    assert CiderD(TOKENS[4:5], corpus)(candidates, clips) == pytest.approx(
        corpus(candidates, clips + 4)
    )
    new = [["yak", "otter", "dog", "cat"]]
    assert CiderD([new], corpus)(new) == pytest.approx([10])


@pytest.mark.parametrize("seed", range(5))
def test_the_vote_equals_a_plain_loop(seed):
    rng, corpus = np.random.default_rng(seed), CiderD(TOKENS)
    own, *others = rng.permutation(len(TOKENS))[:7]
    weights, candidates = rng.dirichlet(np.ones(6)), [w for n in (*others, own) for w in TOKENS[n]]
    shares = {own: 1 - TRUST} | dict(zip(others, TRUST * weights, strict=True))
    votes = [sum(s * corpus([c], np.array([n]))[0] for n, s in shares.items()) for c in candidates]
    chosen = most_agreed(candidates, TOKENS[own], corpus, np.array(others), weights)
    assert votes[chosen] == pytest.approx(max(votes))


def test_consensus_draws_as_many_candidates_as_it_is_told(monkeypatch):
    counts = []
    monkeypatch.setattr(
        "vidlex.models.best.consensus.most_agreed", lambda texts, *_: counts.append(len(texts)) or 0
    )
    for candidates in (2, 200):
        model = small_captioner("best", vocabulary_of(CLIPS), consensus=True, candidates=candidates)
        frames = FEATURES(np.arange(len(CLIPS)), model.readings)
        model.precedents.fill(model.signature(frames), TOKENS)
        consensus(model.eval(), [rows[:1] for rows in frames], ["a dog"])
    assert counts[0] <= 3 < 49 < counts[1]


def test_consensus_is_right_survives_saving_and_ignores_the_other_clips(tmp_path):
    model = small_captioner("best", vocabulary_of(CLIPS), consensus=True)
    frames = FEATURES(np.arange(len(CLIPS)), model.readings)
    model.calibrate(frames, model.lexicon.numpy().copy())
    model.precedents.fill(model.signature(frames), TOKENS)
    val = animal_clips(8, seed=1)
    config = TrainingConfig(6, 24, 0.01, beam=2, mixed_precision=False)
    fit(model, GradedLikelihood(model, config, (CLIPS, FEATURES), val), config, 0)

    said = generate(model, val[1], 2)
    right = [clip.captions[0][2:] in text for clip, text in zip(val[0], said, strict=True)]
    assert sum(right) >= 7
    loaded = Run.load(save_run(tmp_path, "best", model, "scene", "blobs")).model
    last = ClipFeatures(val[1].tables, [ranges[5:] for ranges in val[1].ranges])
    assert generate(loaded, last, 2) == said[5:]
    inputs = val[1](np.arange(8), model.readings)
    assert consensus(loaded, inputs, ["field1"] * 8) == said  # a poor first guess is overruled
