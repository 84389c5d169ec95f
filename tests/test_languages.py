"""Captions that are not English: their tokens, their scores, and training on them."""

import json
import unicodedata
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANIMALS, VERBS, animal_clips, random_streams, small_captioner, small_storyteller

from vidlex.core.corpus import Event, Video
from vidlex.data.toy.language import describe
from vidlex.data.toy.story import draw_story
from vidlex.metrics import coco, paragraphs
from vidlex.metrics.baselines import commonest_caption, constant_paragraph
from vidlex.metrics.longtail import LongTail
from vidlex.models.vltint.config import ParagraphConfig
from vidlex.models.vltint.objective import Story, Storytelling
from vidlex.text.frequency import FrequencyConfig, build_vocabulary
from vidlex.text.language import Language, language_of
from vidlex.text.paragraphs import normalise
from vidlex.text.tokens import join_tokens, tokenize
from vidlex.text.vocabulary import TextConfig, Vocabulary
from vidlex.training.captioning import Likelihood, generate
from vidlex.training.config import SelfCriticalConfig, TrainingConfig
from vidlex.training.loop import fit
from vidlex.training.self_critical import SelfCritical


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("他用iPhone 15拍了3.5秒。", "他 用 iphone 15 拍 了 3.5 秒"),
        ("「猫」が、ボールで遊ぶ", "猫 が ボ ー ル で 遊 ぶ"),
        ("约翰·史密斯", "约 翰 史 密 斯"),
        ("น้ำ\u200bที่นี่ ๑๒", "น้ำ ที่ นี่ ๑๒"),
        ("ໝາແລ່ນ", "ໝ າ ແ ລ່ ນ"),
        ("ឆ្មា។", "ឆ្ មា"),
        ("ခွေး။", "ခွေး"),
        ("लड़का दौड़ता है।वह", "लड़का दौड़ता है वह"),
        ("أين القط؟ هنا، نعم", "أين القط هنا نعم"),
        ("고양이가 잔다.", "고양이가 잔다"),
        ("Le garc\u0327on dit \u2039oui\u203a", "le garçon dit oui"),
        ("Rock • café £5", "rock • café £5"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == unicodedata.normalize("NFC", tokens).split()


@given(st.text("a1 .-猫が。น้ำ।है·"))
def test_joined_tokens_give_the_same_tokens(text):
    tokens = tokenize(f"น{text}")
    if not any(token[0] in "้ำै" for token in tokens):  # a mark without a base joins the last one
        assert tokenize(join_tokens(tokens)) == tokens


def test_only_unspaced_characters_are_joined_without_a_space():
    assert join_tokens(tokenize("他用iPhone 15拍照")) == "他用 iphone 15 拍照"
    assert join_tokens([]) == ""


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        (Language.ENGLISH, ["dice shallots", "whisk miso", "add gochujang"]),
        (Language.ENGLISH, ["pizza", "pasta", "salsa"]),
        (Language.ENGLISH, ["tango", "karate", "yoga", "sumo"]),
        (Language.ENGLISH, ["minecraft gameplay", "fortnite vlog"]),
        (Language.ENGLISH, ["A girl hits a piñata at a café.", "A sign says 你好 in red."]),
        (Language.ENGLISH, ["w1 w2", "42", ""]),
        (Language.ENGLISH, []),
        (Language.SPACED, ["un chat mange", "la table rouge"]),
        (Language.SPACED, ["ein Mann rennt", "die Katze springt"]),
        (Language.SPACED, ["un perro come", "una mujer canta"]),
        (Language.SPACED, ["anjing lari di taman", "pria main gitar"]),
        (Language.SPACED, ["een man is in de tuin", "de hond rent in het park"]),
        (Language.SPACED, ["Новый iPhone", "Старый laptop"]),
        (Language.SPACED, ["고양이가 잔다", "개가 달린다"]),
        (Language.UNSPACED, ["他在玩 Minecraft", "a dog runs"]),
        (Language.UNSPACED, ["แมวนอน", "หมาวิ่ง"]),
    ],
)
def test_the_language_of_a_few_short_texts(language, texts):
    assert language_of(texts) == language


def test_any_two_toy_captions_are_english():
    rng = Random(0)
    for _ in range(100):
        texts = [describe(draw_story(rng, 1), 0, rng).text for _ in range(2)]
        assert language_of(texts) == Language.ENGLISH, texts


def values(measured):
    return {name: measure.value for name, measure in measured[0].items()}


def test_unspaced_text_scores_as_its_characters_would_as_words():
    references, said = [["小猫在沙发上睡觉。"], ["女孩骑自行车"]], ["小猫在床上睡觉", "女孩骑马"]
    spelled = [[" ".join(text.rstrip("。"))] for [text] in references]
    expected = values(coco.token_measures([[" ".join(t) for t in said]], spelled, False))
    assert list(expected) == ["BLEU-4", "ROUGE-L", "CIDEr"]
    assert 60 < expected["ROUGE-L"] < 100
    assert values(coco.coco_measures([said], references)) == expected
    as_paragraphs = values(paragraphs.paragraph_measures([[[t] for t in said]], references))
    assert expected.items() <= as_paragraphs.items()


def test_the_signatures_say_what_was_done():
    assert "PTB tokens, METEOR 1.5" in coco.signature()
    for text in coco.signature(Language.UNSPACED), paragraphs.signature("letters", "unspaced"):
        assert "by characters" in text and "no METEOR" in text
    assert "characters" not in coco.signature(Language.SPACED)


def test_composed_and_decomposed_accents_score_alike_and_predictions_choose_no_language():
    references = [["Le garçon mange une crêpe"], ["Une élève répète sa leçon"]]
    said = [unicodedata.normalize("NFD", text) for [text] in references]
    assert values(coco.coco_measures([said], references))["CIDEr"] == pytest.approx(1000)
    english = values(coco.coco_measures([["a boy eats a crepe", "a pupil reads"]], references))
    assert "METEOR" not in english


def test_paragraphs_keep_their_letters_unless_they_are_english():
    assert normalise("A garc\u0327on, 2 cafés.") == "a gar on caf s"
    assert normalise("A garc\u0327on, 2 cafés.", english=False) == "a garçon cafés"
    assert normalise("猫が寝る。", "punctuation", english=False) == "猫 が 寝 る 。"
    references = [["Кот спит на iPad."], ["Дети пьют Fanta дома."]]
    said = [["Собака грызёт мой iPad."], ["Никто не любит Fanta."]]
    assert values(paragraphs.paragraph_measures([said], references))["ROUGE-L"] == 25


def test_repetition_is_counted_in_characters():
    said = [["小猫在睡觉。", "小猫在睡觉。"]] * 2
    scores = values(paragraphs.paragraph_measures([said], [["小猫睡了"], ["小狗跑了"]]))
    assert (scores["Div@2"], scores["R@4"]) == pytest.approx((40, 50))


def test_long_tail_metrics_count_characters_and_know_only_english_endings():
    long_tail = LongTail([["小猫睡觉"]], {"猫": "LFT", "睡": "LFT"}, ["小猫跑"])
    assert long_tail(["猫在跑"])["LFT recall"].value == 50
    german = LongTail([["der Mann zieht seine Jacke an"], ["eine Frau singt"]], {}, [])
    assert german(["er zieht sie an", ""])["bad endings"].value == 50


CHINESE = dict(zip([*ANIMALS, *VERBS], "狗猫鸟马獭牛跑睡跳", strict=True))


def chinese_clips(count):
    """Each has one caption, in which a character comes twice."""
    clips, features = animal_clips(count)
    words = [clip.captions[0].split() for clip in clips]
    texts = [f"小{CHINESE[animal]}{CHINESE[verb]}一{CHINESE[verb]}。" for _, animal, verb in words]
    clips = [clip._replace(captions=[text]) for clip, text in zip(clips, texts, strict=True)]
    tokens = [[tokenize(text)] for text in texts]
    return clips, features, build_vocabulary(tokens, TextConfig(1, 6), FrequencyConfig())


def test_baselines_write_characters_without_spaces():
    clips = [clip._replace(captions=["小猫在睡觉。"]) for clip in chinese_clips(3)[0]]
    assert commonest_caption(clips) == "小猫在睡觉"
    assert constant_paragraph([[clip] for clip in clips], np.random.default_rng(0)) == [
        "小猫在睡觉"
    ]


def test_a_captioner_trains_validates_and_writes_by_characters():
    clips, features, vocabulary = chinese_clips(48)
    model = small_captioner("best", vocabulary, repeats=False, consensus=True, candidates=4)
    frames = features(np.arange(48), model.readings)
    model.precedents.fill(model.signature(frames), [[tokenize(c.captions[0])] for c in clips])
    config = TrainingConfig(1, 48, 0.01, beam=2, mixed_precision=False)
    objective = Likelihood(model, config, (clips, features), (clips, features))
    plan = objective.batches
    objective.batches = lambda epoch, rng: plan(epoch, rng) * 80
    assert fit(model, objective, config, 0)[0]["validation"] > 800
    assert generate(model, features, 2)[0] + "。" == clips[0].captions[0]

    tuning = SelfCritical(model, SelfCriticalConfig(), (clips, features), (clips, features))
    assert tuning.losses(range(8), np.random.default_rng(0))["greedy reward"] > 800


def test_paragraphs_are_validated_by_characters(monkeypatch):
    clips, _, vocabulary = chinese_clips(6)
    model, rng = small_storyteller(vocabulary), np.random.default_rng(0)
    stories = []
    for clip in clips:
        video = Video(clip.id, "train", [Event(clip.captions)])
        stories.append(
            Story([clip._replace(video=video)], [model.encoder.observe(random_streams(rng))])
        )
    said = [[vocabulary.decode(vocabulary.encode(tokenize(c.captions[0])))] for c in clips]
    monkeypatch.setattr("vidlex.models.vltint.objective.write", lambda *_: said)
    objective = Storytelling(model, ParagraphConfig(), stories, stories)
    assert objective.validate() == pytest.approx(1000)


def test_a_vocabulary_of_format_1_keeps_whole_sentences_as_words(tmp_path):
    stored = {"format": 1, "counts": {"猫": 2, "狗": 2, "都在睡觉": 1}, "max_words": 5}
    (tmp_path / "old.json").write_text(json.dumps(stored))
    Vocabulary.load(tmp_path / "old.json").save(tmp_path / "again.json")
    old = Vocabulary.load(tmp_path / "again.json")
    assert old.decode(old.encode(old.tokenize("猫，狗，都在睡觉。"))) == "猫 狗 都在睡觉"
    assert replace(old, splits_scripts=True).decode([4, 5]) == "猫狗"
