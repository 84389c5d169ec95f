import json
import os
import shutil
import unicodedata
from importlib import import_module
from pathlib import Path

import pytest
from support import cli, write_json

import vidlex

TRUTHS = {
    "007": ["a man is slicing an onion", "someone cuts an onion"],
    "b": ["a dog runs across the wet grass", "a puppy is running"],
    "c": ["two women sing on a stage", "people are singing"],
}
CAPTIONS = {
    "007": "a man is slicing an onion",
    "b": "a dog runs on grass",
    "c": "women are singing",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    return write_json(folder / "a.json", CAPTIONS), write_json(folder / "truths.json", TRUTHS)


def test_line_breaks_bars_and_a_decimal_comma_locale_shift_nothing(files, tmp_path):
    odd = {"c": "women\x85are\fsinging", "b": "a dog\rruns on\u2028grass", "007": CAPTIONS["007"]}
    (tmp_path / "truths.tsv").write_text(
        "".join(
            f"{clip}\t{t.replace(' ', '\u2029', 1)}\r\n" for clip in TRUTHS for t in TRUTHS[clip]
        )
    )
    german = {"JAVA_TOOL_OPTIONS": "-Duser.language=de -Duser.country=DE", "LC_ALL": "de_DE"}
    arguments = write_json(tmp_path / "odd.json", odd), tmp_path / "truths.tsv", "--json"
    done = cli("score", *arguments, env=os.environ | german)
    assert json.loads(done.stdout) == vidlex.score(*files)


def test_empty_and_unusual_captions_score_nothing_and_leave_the_rest(files, tmp_path):
    captions = {"007": "", "b": "||| 😀 \x00 <a", "c": TRUTHS["c"][0]}
    scores = vidlex.score(write_json(tmp_path / "a.json", captions), files[1])
    assert scores["ROUGE-L"] == pytest.approx(100 / 3, abs=8)
    assert scores["METEOR"] > 10


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("007\tx\nb\ty", [], "no prediction for c"),
        ("007\tx\nb\ty\nc\tz\nb\ty", [], "line 4: a second prediction for b"),
        ("7\tx\nb\ty\nc\tz", ["--subset"], "no references for 7"),
        ("b\ty", ["--subset"], "at least 2 clips"),
    ],
)
def test_mismatches_are_errors(files, tmp_path, lines, options, message):
    (tmp_path / "a.tsv").write_text(lines)
    done = cli("score", tmp_path / "a.tsv", files[1], "--json", *options)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert message in done.stderr


def test_missing_or_broken_java_is_an_error(files, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(vidlex.VidlexError, match="need Java"):
        vidlex.score(*files)
    (tmp_path / "java").write_text("#!/bin/sh\necho no runtime >&2\nexit 1\n")
    (tmp_path / "java").chmod(0o755)
    with pytest.raises(vidlex.VidlexError, match=r"Java failed.*no runtime"):
        vidlex.score(*files)


def test_compare_on_a_subset_with_long_tail_metrics(files, tmp_path):
    worse = write_json(tmp_path / "a.json", {"007": "a cat", "b": "a cat"})
    better = write_json(tmp_path / "b.json", {clip: TRUTHS[clip][0] for clip in ("007", "b")})
    done = cli("compare", worse, better, files[1], "--subset", "--train", files[1], "--json")
    result = json.loads(done.stdout)
    rouge = result["ROUGE-L"]
    assert rouge["b"] == 100
    assert rouge["difference"] == pytest.approx(100 - rouge["a"])
    assert (rouge["interval"], rouge["p"]) == (None, None)  # two clips are too few to say
    assert result["novel captions"]["b"] == 100  # the scored clips are no training captions
    with pytest.raises(vidlex.VidlexError, match=r"Only one of .* has c"):
        vidlex.compare(worse, *files, subset=True)


def test_compare_tests_twenty_videos_and_draws_their_segments_together(tmp_path):
    def p_value(videos, segments):
        clips = [(f"v{video}", n) for video in range(videos) for n in range(segments)]
        rows = "".join(f"{video},кот спит {video} {n},{n},{n + 1}\n" for video, n in clips)
        (tmp_path / "truths.csv").write_text(f"video,caption,start,end\n{rows}", encoding="utf-8")
        a, b = (
            write_json(tmp_path / f"{text}.json", {f"{v}#{n + 1}": text for v, n in clips})
            for text in ("пёс", "кот спит")
        )
        return vidlex.compare(a, b, tmp_path / "truths.csv")["ROUGE-L"]["p"]

    assert p_value(20, 1) < 0.01
    assert p_value(2, 15) is None


def test_the_signature_says_how_another_language_was_scored(tmp_path):
    path = write_json(tmp_path / "a.json", {"a": "小猫在窗台上睡觉", "b": "孩子们踢足球"})
    done = cli("score", path, path, "--json")
    assert json.loads(done.stdout) == pytest.approx({"BLEU-4": 100, "ROUGE-L": 100, "CIDEr": 1000})
    assert "by characters" in done.stderr


@pytest.mark.parametrize("paragraph", [False, True])
def test_other_languages_keep_their_letters_and_need_no_java(tmp_path, monkeypatch, paragraph):
    monkeypatch.setenv("PATH", str(tmp_path))

    def scores(said, truths):
        files = write_json(tmp_path / "a.json", said), write_json(tmp_path / "b.json", truths)
        return vidlex.score(*files, paragraph=paragraph)

    french = {"a": "une élève reçoit son diplôme à Noël", "b": "le bébé goûte des crêpes sucrées"}
    decomposed = {video: unicodedata.normalize("NFD", text) for video, text in french.items()}
    assert scores(decomposed, french)["CIDEr"] == pytest.approx(1000)

    said = {"a": "Кошка грызёт старый USB.", "b": "Дети долго чинят GPS."}
    truths = {"a": "Женщина ищет свой USB.", "b": "Водитель быстро включает GPS."}
    russian = scores(said, truths)
    assert russian["ROUGE-L"] == pytest.approx(25)  # one word of four
    assert "METEOR" not in russian


def test_published_msvd_scores(real, tmp_path):
    lines = (real / "published/scn_msvd_test.txt").read_text().splitlines()
    path = write_json(tmp_path / "a.json", {f"vid{n}": text for n, text in enumerate(lines, 1301)})
    scores = vidlex.score(path, real / "msvd/sents_test_lc_nopunc.txt")
    assert list(scores.values()) == pytest.approx([51.1, 33.5, 70.6, 77.7], abs=0.1)


def test_published_msrvtt_scores(real, tmp_path):
    items = json.loads((real / "published/glrg_xe_msrvtt_test.json").read_bytes())["predictions"]
    path = write_json(
        tmp_path / "a.json", [i | {"image_id": f"video{i['image_id']}"} for i in items]
    )
    scores = vidlex.score(path, real / "msrvtt/test_videodatainfo.json.zip")
    assert list(scores.values()) == pytest.approx([46.40, 30.02, 63.32, 52.20], abs=0.1)


def test_scoring_works_where_the_installation_path_has_a_space(files, tmp_path):
    for part in ("meteor", "tokenizer"):
        source = Path(next(iter(import_module(f"pycocoevalcap.{part}").__path__)))
        shutil.copytree(source, tmp_path / "my projects/pycocoevalcap" / part)
    done = cli(
        "score", *files, "--json", env=os.environ | {"PYTHONPATH": str(tmp_path / "my projects")}
    )
    assert json.loads(done.stdout)["METEOR"] > 10
