import unicodedata

import pytest
from support import write_json

from vidlex.core.corpus import Corpus
from vidlex.core.errors import VidlexError
from vidlex.data.layouts import detect_layout, read_corpus
from vidlex.data.source import Source


def read(folder, **options):
    return read_corpus(folder, Source(detect_layout(folder), str(folder), **options))


def own(folder, table, *files):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    (folder / "Captions.CSV").write_text(table, encoding="utf-8", newline="")
    return read(folder)


def test_an_excel_file_finds_its_videos(tmp_path):
    decomposed = unicodedata.normalize("NFD", "clips/mon été.MOV")
    corpus = own(
        tmp_path,
        "\ufeffFile;Caption;SPLIT;Start (s);End (s)\r\n007;one;Train;0;1,5\r\n"
        "clips\\007.mp4;two;;0;1,5\r\nMon Été;three;Validation;;\r\n"
        "C:\\x\\clips\\7.avi;four;test;;\r\n",
        *("clips/007.mp4", "clips/7.avi", decomposed, "clips/._007.mp4", "spare.mkv"),
    )
    assert [(v.id, v.split, v.file) for v in corpus.videos] == [
        ("007", "train", "clips/007.mp4"),
        ("7", "test", "clips/7.avi"),
        ("mon été", "val", decomposed),
    ]
    [clip] = corpus.clips("train")
    assert (clip.span, clip.captions) == ((0, 1.5), ["one", "two"])
    assert [finding.item for finding in corpus.findings] == ["spare.mkv"]
    corpus.save(tmp_path / "corpus.json")
    assert Corpus.load(tmp_path / "corpus.json") == corpus


def test_a_name_never_finds_another_folders_video(tmp_path):
    corpus = own(tmp_path, "video,caption\ncats/1.mp4,a\ndogs/1,b\n", "dogs/1.mp4")
    assert {v.id: v.file for v in corpus.videos} == {"cats/1.mp4": None, "dogs/1.mp4": "dogs/1.mp4"}
    with pytest.raises(VidlexError, match=r"'1' could be cats/1\.mp4, dogs/1\.mp4"):
        own(tmp_path, "video,caption\n1,a\n", "cats/1.mp4")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,x,train,,\nb,y,,,", "line 3: b has no split"),
        ("a,x,spare,,", "line 2: the split 'spare'"),
        ("a,x,,3,", "line 2: give both start and end"),
    ],
)
def test_unclear_rows_are_refused(tmp_path, rows, message):
    with pytest.raises(VidlexError, match=message):
        own(tmp_path, f"video,caption,split,start,end\n{rows}\n")


def test_a_drawn_split_is_seeded_and_stable_when_videos_are_added(tmp_path):
    def splits(count, seed=0):
        own(tmp_path, "video,caption\n" + "".join(f"v{n},text\n" for n in range(count)))
        return {video.id: video.split for video in read(tmp_path, seed=seed).videos}

    few, many = splits(100), splits(1000)
    assert few.items() <= many.items()
    assert 110 < list(many.values()).count("test") < 190
    assert splits(100, seed=1) != few


def test_the_three_msvd_forms_give_the_standard_split(tmp_path):
    names = sorted(f"{'-Az_'[n % 4]}{n}_1_2" for n in range(1970))
    for form in ("lines", "table", "numbered"):
        (tmp_path / form).mkdir()
    lines = "".join(f"{name} a cat\n" for name in reversed(names))
    (tmp_path / "lines/AllVideoDescriptions.txt").write_text(f"# Credits\n\n{lines}")
    rows = [f"{name[:-4]},1.0,2,9,English,a cat" for name in [*names, "--gone_1_2"]]
    rows.append(f"{names[-1][:-4]},1,2,9,German,eine Katze")
    header = "VideoID,Start,End,WorkerID,Language,Description\n"
    (tmp_path / "table/video_corpus.csv").write_text(header + "\n".join(rows))
    for name in names:
        (tmp_path / f"table/{name}.avi").touch()
    for split, numbers in {"train": (1, 1201), "val": (1201, 1301), "test": (1301, 1971)}.items():
        text = "".join(f"vid{n}\ta cat\n" for n in range(*numbers))
        (tmp_path / f"numbered/sents_{split}_lc_nopunc.txt").write_text(text)

    for form in ("lines", "table"):
        assert [video.id for video in read(tmp_path / form).split("val")] == names[1200:1300]
    assert read(tmp_path / "numbered").listed == {"train": 1200, "val": 100, "test": 670}
    [german] = read(tmp_path / "table", language="german").clips("test")
    assert (german.id, german.captions) == (names[-1], ["eine Katze"])
    with pytest.raises(VidlexError, match=r"no Welsh captions.*English, German"):
        read(tmp_path / "table", language="Welsh")


def test_msrvtt_splits(tmp_path):
    splits = ["train", "validate", "test", "test"]
    write_json(
        tmp_path / "train_val_videodatainfo.json",
        {
            "videos": [{"video_id": f"video{n}", "split": s} for n, s in enumerate(splits)],
            "sentences": [{"video_id": f"video{n}", "caption": "x", "sen_id": n} for n in range(4)],
        },
    )
    (tmp_path / "MSRVTT_JSFUSION_test.csv").write_text("key,video_id,sentence\nret0,video3,ask\n")
    assert [video.split for video in read(tmp_path).videos] == ["train", "val", "test", "test"]
    videos = read(tmp_path, splits="1k-A").videos
    assert [(video.split, video.query) for video in videos[2:]] == [
        ("train", None),
        ("test", "ask"),
    ]


def test_activitynet_keeps_a_second_annotation_as_a_paragraph(tmp_path):
    def entry(*sentences):
        return {"duration": 9, "timestamps": [[0, 1]] * len(sentences), "sentences": sentences}

    write_json(tmp_path / "train.json", {"v_a": entry("One.")})
    write_json(tmp_path / "val_1.json", {"v_b": entry("One.", " Two.")})
    write_json(tmp_path / "val_2.json", {"v_b": entry("Other.")})
    (tmp_path / "b.mkv").touch()
    [video] = read(tmp_path).split("test")
    assert (video.file, len(video.events), video.paragraphs) == (
        "b.mkv",
        2,
        ["One. Two.", "Other."],
    )
    write_json(tmp_path / "train.json", {"v_a": entry("One.") | {"sentences": []}})
    with pytest.raises(VidlexError, match=r"train\.json, video v_a: 1 timestamps for 0"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "listed", "with_file"),
    [
        ("msrvtt", (6513, 497, 2990), 4395),
        ("msvd", (1200, 100, 670), 16),
        ("uca", (890, 280, 233), 0),
        ("activitynet", (10009, 2460, 2457), 0),
    ],
)
def test_real_data_sets(real, name, listed, with_file):
    corpus = read(real / name)
    assert tuple(corpus.listed.values()) == listed
    assert sum(bool(video.file) for video in corpus.videos) == with_file


def test_real_youcook2_tests_on_its_validation_videos(real):
    listed = read(real / "youcook2").listed
    assert (listed["train"] + listed["val"], listed["test"]) == (1333, 457)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_CLIPS", "3 clips"), ("MAX_CAPTIONS", "4 captions")]
)
def test_a_data_set_over_the_limits_is_refused(tmp_path, monkeypatch, limit, message):
    (tmp_path / "captions.csv").write_text("video,caption\na,x\na,y\nb,z\nc,z\n")
    monkeypatch.setattr(f"vidlex.data.layouts.{limit}", 2)
    with pytest.raises(VidlexError, match=f"has {message}; the limit is 2"):
        read_corpus(tmp_path, Source(folder="."))
