import copy
from itertools import pairwise, permutations

import numpy as np
import pytest
import torch
from support import captioner_data, small_captioner, targets_of, vocabulary_of

from vidlex.models.hmn.method import query_likeness
from vidlex.models.hmn.model import match_nouns
from vidlex.text.embedding import physical, sentence_encoder
from vidlex.text.phrases import parse
from vidlex.text.vocabulary import BOS, EOS
from vidlex.training.captioning import Likelihood, generate
from vidlex.training.config import TrainingConfig
from vidlex.training.loop import fit
from vidlex.training.packing import pack
from vidlex.training.targets import Targets

CLIPS, FEATURES = captioner_data("lstm", 40)
VOCABULARY, TARGETS, CPU = vocabulary_of(CLIPS), targets_of(CLIPS), torch.device("cpu")
both_generators = pytest.mark.parametrize("kind", ["lstm", "transformer"])


def batch_of(model, numbers, first_caption=0):
    texts = [CLIPS[n].captions[first_caption + n % 2 :] for n in numbers]
    batch = pack([[VOCABULARY.encode(text.split()) for text in row] for row in texts], False)
    supervision = TARGETS.supervisor(CPU)([text for row in texts for text in row])
    return FEATURES(np.array(numbers), model.readings), batch._replace(supervision=supervision)


@both_generators
def test_packed_captions_equal_one_at_a_time(kind):
    model = small_captioner(kind, VOCABULARY).eval()
    features, batch = batch_of(model, range(20))
    plain = []
    for n in range(20):
        start = model.start(FEATURES(np.array([n]), model.readings))  # and without padded objects
        for text in CLIPS[n].captions[n % 2 :]:
            ids, state = VOCABULARY.encode(text.split()), start
            for token, target in pairwise(ids):
                logits, state = model.step(torch.tensor([[token]]), state)
                plain.append(-logits[0, 0].log_softmax(-1)[target])
    ours, plain = model.token_losses(model.start(features), batch), torch.stack(plain)
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)
    weights = list(model.parameters())
    gradients = (torch.autograd.grad(x.mean(), weights) for x in (ours, plain))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


@both_generators
def test_stepwise_attention_equals_the_parallel_pass_after_reordering(kind):
    model = small_captioner(kind, VOCABULARY).eval()
    generator, start = model.generator, model.start(batch_of(model, [1, 2])[0])
    state = generator.step(torch.tensor([[BOS], [BOS]]), start)[2]
    state = generator.select(state, torch.tensor([0, 1]), torch.zeros(2, 2, dtype=torch.long))
    state = generator.step(torch.tensor([[4, 5], [6, 7]]), state)[2]
    state = generator.select(state, torch.tensor([1, 0]), torch.tensor([[1], [0]]))
    stepped = generator.step(torch.tensor([[8], [9]]), state, attention=True)[1]
    batch = pack([[[BOS, 4, 9, EOS]], [[BOS, 7, 8, EOS]]], False)
    parallel = generator(start, batch, attention=True)[1]
    torch.testing.assert_close(stepped[:, 0], parallel[[1, 0], 2])
    assert stepped.shape[-1] == sum(generator.parts.values())
    reads = 4.0 if kind == "lstm" else 1.0
    torch.testing.assert_close(stepped.sum(-1), torch.full(stepped.shape[:-1], reads))
    assert generator(start, batch)[1] is None


@both_generators
def test_the_order_of_nouns_and_objects_and_the_padding_do_not_matter(kind):
    model = small_captioner(kind, VOCABULARY).eval()
    (context, motion, objects, real), batch = batch_of(model, [1, 2, 3, 5])
    before = model.losses([context, motion, objects, real], batch)
    nouns = batch.supervision.nouns.clone()
    pairs = torch.from_numpy(batch.supervision.noun_counts == 2)
    assert pairs.any()
    nouns[pairs] = nouns[pairs].flip(1)
    objects = objects.where(real[..., None], 99.0).flip(1)
    batch = batch._replace(supervision=batch.supervision._replace(nouns=nouns))
    torch.testing.assert_close(
        model.losses([context, motion, objects, real.flip(1)], batch), before
    )


def test_padded_objects_stay_out_of_the_batch_statistics():
    model = small_captioner("lstm", VOCABULARY).train()
    features, _ = batch_of(model, [1, 2, 3])
    model.encoder(features)
    projection = model.encoder.levels["entity"].objects
    expected = 0.1 * projection.widen(features[2][features[3]]).mean(0)
    torch.testing.assert_close(projection.norm.running_mean, expected)


@pytest.mark.parametrize("count", [0, 2, 3, 4])
def test_matching_is_the_best_of_all_pairings(count):
    cosines = torch.randn(1, 3, 4, generator=torch.Generator().manual_seed(count))
    pairs, size = match_nouns(cosines, np.array([count])), min(count, 3)
    best = max(
        cosines[0, list(queries), list(nouns)].sum()
        for queries in permutations(range(3), size)
        for nouns in permutations(range(count), size)
    )
    assert len(pairs) == size
    torch.testing.assert_close(cosines[*pairs.T].sum(), best)


def test_cosine_terms_are_scaled_as_at_the_released_batch_size():
    model = small_captioner("lstm", VOCABULARY).eval()
    terms = model.losses(*batch_of(model, [1, 2]))
    torch.testing.assert_close(model.losses(*batch_of(model, [1, 2] * 3)), terms)
    features, batch = batch_of(model, [1, 2])
    doubled = batch._replace(usual_length=2 * (batch.targets > 0).sum().item() / batch.captions)
    torch.testing.assert_close(model.losses(features, doubled)["words"], terms["words"] / 2)
    cosines = terms["entity"] + terms["predicate"] + terms["sentence"]
    torch.testing.assert_close(terms["loss"], terms["words"] + 64 * 0.02 * cosines)


@both_generators
@pytest.mark.parametrize("without", [None, "entity", "predicate", "sentence"])
def test_every_weight_of_every_variant_learns_and_the_model_copies(kind, without):
    model = small_captioner(kind, VOCABULARY, without=without).train()
    terms = model.losses(*batch_of(model, range(5)))
    assert terms.keys() == {"loss", "words", "entity", "predicate", "sentence"} - {without}
    terms["loss"].backward()
    assert [name for name, weights in model.named_parameters() if weights.grad is None] == []
    assert generate(copy.deepcopy(model), FEATURES, 2) == generate(model, FEATURES, 2)


@both_generators
@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("clip", [0, 6])
def test_a_batch_of_one_with_no_noun_and_at_most_one_object(kind, mixed, clip):
    model = small_captioner(kind, VOCABULARY).train()
    features, batch = batch_of(model, [clip], first_caption=2)
    assert (batch.captions, features[3].sum()) == (1, clip % 5)
    with torch.autocast("cpu", enabled=mixed):
        terms = model.losses(features, batch)
    terms["loss"].backward()
    assert terms["entity"] == 0
    assert all(w.grad.isfinite().all() for w in model.parameters() if w.grad is not None)
    assert all(buffer.isfinite().all() for buffer in model.buffers())


@both_generators
def test_the_model_learns(kind):
    model, config = (
        small_captioner(kind, VOCABULARY),
        TrainingConfig(18, 24, 0.01, 0.97, weight_decay=0.0),
    )
    val = captioner_data(kind, 20, seed=1)
    objective = Likelihood(model, config, (CLIPS, FEATURES), val, TARGETS.supervisor(CPU))
    history = fit(model, objective, config, 0)
    assert all(history[-1][name] < history[0][name] / 2 for name in ("entity", "sentence"))
    pairs = zip(CLIPS, generate(model, FEATURES, 3), strict=True)
    assert sum(clip.captions[0][2:] in caption for clip, caption in pairs) >= 34


def test_the_likeness_of_queries_leaves_out_each_ones_likeness_to_itself():
    model, guesses = small_captioner("lstm", VOCABULARY).eval(), torch.eye(2)[[0, 0, 1]]
    model.encoder.levels["entity"].to_text.register_forward_hook(lambda *_: 5 * guesses[None])
    assert query_likeness(model, FEATURES) == pytest.approx(1 / 3)


def test_each_distinct_string_is_embedded_once(tmp_path):
    seen = []
    phrases = {
        "a dog runs": (["dog"], "runs"),
        "the dog runs": (["dog"], "runs"),
        "dog": ([], "dog"),
    }
    targets = Targets.build(phrases, lambda texts: (seen.extend(texts), np.eye(len(texts)))[1])
    assert sorted(seen) == ["a dog runs", "dog", "runs", "the dog runs"]
    targets.save(tmp_path)
    assert Targets.load(tmp_path).nouns("the dog runs") == ["dog"]


def test_nouns_and_predicates():
    assert parse(["A man is drinking beer in satisfaction.", "very nice", "a dog and a dog"]) == [
        (["man", "beer", "satisfaction"], "is drinking beer in satisfaction"),
        ([], "very nice"),
        (["dog"], "a dog and a dog"),
    ]


@pytest.mark.usefixtures("real")
def test_the_real_encoder_tells_physical_nouns_from_abstract_ones():
    embed = sentence_encoder("sentence-transformers/all-MiniLM-L6-v2")
    nouns = ["boy", "beer", "horse", "satisfaction", "purpose", "difficulty"]
    assert physical(nouns, embed) == {"boy", "beer", "horse"}
