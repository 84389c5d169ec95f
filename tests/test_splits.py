"""A user's own splits are used, and drawn ones are usable and stay where they are."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.core.errors import VidlexError
from vidlex.data.layouts import detect_layout, read_annotations, read_corpus
from vidlex.data.source import Source
from vidlex.data.splits import split_and_audit

GIVEN = {"a": "train", "b": "train", "c": "val", "d": "test"}
FLAT = {f"{video}.mp4": "" for video in GIVEN}


def table(videos, **columns):
    rows = [[video, f"about {video}", *(c[video] for c in columns.values())] for video in videos]
    return "\n".join(map(",".join, [["video", "caption", *columns], *rows]))


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_text(text, encoding="utf-8")
    return read_corpus(folder, Source(detect_layout(folder), "."))


def splits_of(corpus):
    return {video.id: video.split for video in corpus.videos}


ALL = {"captions.csv": table(GIVEN)}


@pytest.mark.parametrize(
    "files",
    [
        ALL | {f"videos/{split}/{video}.mp4": "" for video, split in GIVEN.items()},
        ALL | {f"{split}2017/{video}.mp4": "" for video, split in GIVEN.items()},
        ALL | dict.fromkeys(["train/a.mp4", "train/b.mp4", "dev/c.mp4", "held-out/d.mp4"], ""),
        FLAT | ALL | {"meta/lists/val.txt": "c", "meta/lists/test.txt": "d"},
        FLAT | {"train.csv": table("ab"), "dev.csv": table("c"), "my_test.csv": table("d")},
        FLAT
        | {
            f"{s}/captions.csv": table(v) for s, v in [("train", "ab"), ("val", "c"), ("test", "d")]
        },
        FLAT | ALL | {"train.txt": "a\nb.mp4\n", "val.txt": "c\n", "lists/testlist.txt": "d.mp4 3"},
        FLAT | ALL | {"val.json": ["c"], "test.csv": table("d")},
        FLAT | ALL | {"val.txt": "c", "test.csv": table("d").replace(" ", "\xa0")},
        FLAT | ALL | {"splits.json": {"train": ["a", "b"], "val": ["c"], "test": ["d"]}},
        FLAT | ALL | {"splits.json": GIVEN},
        FLAT | ALL | {"info.csv": "file,use\na,train\nb,train\nc,val\nd,test"},
        FLAT | {"captions.csv": table(GIVEN, split=GIVEN | {"c": "eval"})},
        FLAT | {"captions.csv": table(GIVEN, split=GIVEN | {"d": "eval"})},
        FLAT
        | {
            f"vatex_{name}_v1.0.json": [{"videoID": v, "enCap": [f"about {v}"]} for v in videos]
            for name, videos in [("training", "ab"), ("validation", "c"), ("public_test", "d")]
        },
    ],
)
def test_given_splits_are_used(tmp_path, files):
    corpus = lay_out(tmp_path, files)
    assert splits_of(corpus) == GIVEN
    assert [video.events for video in corpus.videos] == [[Event([f"about {v}"])] for v in GIVEN]
    assert corpus.notes == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (ALL | {"test/a.mp4": "", "b.mp4": ""}, "b has no split.*their folders"),
        (FLAT | {"captions.csv": table(GIVEN, split=GIVEN), "test.txt": "a"}, "different splits"),
        (FLAT | ALL | {"test.txt": "3\n4"}, r"test\.txt lists 3, 4, and the captions are of a"),
        (FLAT | {"one.csv": table("ab"), "two.txt": "c\tx"}, "which of one.csv, two.txt"),
        (
            {"captions.csv": "video,caption,start,end,split\na,x,0,1,train\na,y,1,2,test"},
            "a split must hold whole videos",
        ),
    ],
)
def test_unclear_splits_and_files_are_refused(tmp_path, files, message):
    with pytest.raises(VidlexError, match=message):
        lay_out(tmp_path, files)


@pytest.mark.parametrize("name", ["captions.txt", "labels.txt"])
def test_other_files_are_not_taken_for_the_captions(tmp_path, name):
    others = {"metadata.json": {"author": "me", "camera": "a phone"}, "README.txt": "My clips."}
    corpus = lay_out(tmp_path, FLAT | others | {name: "a\ta cat\n", "a.json": {"a": "x"}})
    assert [video.events for video in corpus.videos] == [[Event(["a cat"])]]


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (FLAT | {"more/extra.csv": table("a")}, "Not read: more/extra.csv."),
        (FLAT | {"splits.yaml": "test: [d]"}, "Not read: splits.yaml."),
        (FLAT | {"test.txt": "c\n/home/me/e.mp4"}, "lists videos that have no captions: e."),
        (FLAT | {"test_notes.txt": "Shot in May."}, "test_notes.txt is not used"),
        ({"train/a.mp4": "", "bus/b.mp4": ""}, "The folder train is taken for no split"),
    ],
)
def test_what_is_not_used_is_named(tmp_path, files, note):
    assert note in lay_out(tmp_path, ALL | files).notes[0]


def test_a_folder_that_holds_every_video_is_no_split(tmp_path):
    lay_out(tmp_path, ALL | {f"test_videos/{video}.mp4": "" for video in "abc"})
    listed = read_annotations(tmp_path, Source(folder="."))
    assert splits_of(listed) == dict.fromkeys(GIVEN, "train")


def test_a_link_to_a_sibling_folder_adds_no_video(tmp_path):
    (tmp_path / "best").symlink_to("clips")
    corpus = lay_out(tmp_path, {"clips/a.mp4": "", "captions.csv": table(["a", "best/a.mp4"])})
    assert [(video.id, video.file) for video in corpus.videos] == [("a", "clips/a.mp4")]
    assert corpus.findings == []


def clips(names):
    return Corpus([Video(name, "train", [Event(["x"])], f"{name}.mp4") for name in names])


def test_any_thirty_clips_give_three_splits_whatever_the_audit_leaves_out():
    listed = clips(f"clip{n}" for n in range(1, 31))
    for seed in range(200):
        faulty = {video.id for video in split_and_audit(listed, seed).split("test")}

        def audit(corpus, faulty=faulty):
            return replace(corpus, videos=[v for v in corpus.videos if v.id not in faulty])

        for corpus in (split_and_audit(listed, seed), split_and_audit(listed, seed, audit)):
            counts = Counter(splits_of(corpus).values())
            assert min(counts[split] for split in ("train", "val", "test")) >= 2


def test_thirty_segments_of_a_few_videos_give_three_splits():
    videos = [
        Video(f"v{n}", "train", [Event(["x"], (k, k + 1)) for k in range(segments)])
        for n, segments in enumerate([1, 1, 14, 14])
    ]
    for seed in range(200):
        coverage = split_and_audit(Corpus(videos), seed).coverage()
        assert min(counts["clips"] for counts in coverage.values()) >= 2


def test_a_draw_that_is_usable_is_the_plain_hash():
    corpus = split_and_audit(clips(f"v{n}" for n in range(20)), 0)
    assert [[video.id for video in corpus.split(split)] for split in ("val", "test")] == [
        ["v7", "v11"],
        ["v9", "v12", "v16"],
    ]


def test_adding_removing_and_moving_videos_moves_no_other(tmp_path):
    folder, store = tmp_path / "data", tmp_path / "splits.json"

    def splits(paths, seed=0):
        for old in folder.rglob("*.mp4"):
            old.unlink()
        lay_out(folder, dict.fromkeys(paths, "") | {"captions.csv": table(paths)})
        corpus = split_and_audit(read_annotations(folder, Source(folder=".")), seed, store=store)
        return {video.file: video.split for video in corpus.videos}

    cats, dogs = ([f"{kind}/clip{n}.mp4" for n in range(1, 31)] for kind in ("cats", "dogs"))
    first = splits(cats)
    assert first.items() <= splits(cats + dogs).items()
    assert splits(cats, seed=1) != first
    written = store.read_bytes()
    assert splits(cats) == first
    assert store.read_bytes() == written
    assert list(splits([f"old/{path}" for path in cats]).values()) == list(first.values())
    with pytest.raises(VidlexError, match=r"test split has 0 usable.*delete splits\.json"):
        splits([path for path in cats if first[path] != "test"])


def test_the_store_is_written_when_nothing_is_drawn(tmp_path):
    videos = [Video(f"{s}{n}", s, [Event(["x"])]) for s in ("train", "val", "test") for n in "12"]
    split_and_audit(Corpus(videos), 0, store=tmp_path / "splits.json")
    assert json.loads((tmp_path / "splits.json").read_text()) == {"format": 1, "seeds": {}}


@pytest.mark.parametrize("home", ["/home/dev/", "C:\\Users\\dev\\"])
def test_absolute_paths_reach_no_id_and_give_no_split(tmp_path, home):
    names = [home + name for name in ("cats/1.mp4", "dogs/1.mp4", "birds/1.mp4", "2.mp4")]
    lay_out(tmp_path, {"cats/1.mp4": "", "captions.csv": table(names)})
    listed = read_annotations(tmp_path, Source(folder="."))
    ids = ["2", "birds/1.mp4", "cats/1.mp4", "dogs/1.mp4"]
    assert splits_of(listed) == dict.fromkeys(ids, "train")
