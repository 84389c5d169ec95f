import json
import shutil
from collections import Counter

import h5py
import numpy as np
import pytest
from support import cli, noise, write_video

import vidlex
from vidlex.core.corpus import Corpus, Event, Video
from vidlex.data.audit import audit
from vidlex.data.layouts import read_corpus
from vidlex.data.minimum import require_splits
from vidlex.data.source import Source
from vidlex.video.imported import ImportedFeatures

TABLE = """video,caption,split,start,end
good,"two
lines",train,,
good,...,train,,
timed,reversed,train,1.5,0.5
timed,empty,train,1,1
timed,overruns,train,1,9
timed,outside,train,5,6
copy,leaks,train,,
twice,leaks,train,,
twice,stays,val,,
held,stays,test,,
broken,text,train,,
absent,text,train,,
"""


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["good", "timed", "twice", "held", "uncaptioned"]):
        write_video(tmp_path / f"{name}.mp4", noise(20, seed))
    shutil.copy(tmp_path / "held.mp4", tmp_path / "copy.mp4")
    (tmp_path / "broken.mp4").write_text("no video")
    (tmp_path / "captions.csv").write_text(TABLE)
    return tmp_path


def kinds(findings):
    return {(finding["kind"], finding["item"]) for finding in findings}


def test_every_fault_is_named(folder):
    done = cli("check", folder, "--json")
    report = json.loads(done.stdout)
    assert report == vidlex.check(folder)
    assert kinds(report["repairs"]) == {
        ("line break in caption", "good"),
        ("reversed segment", "timed, event 1"),
        ("overrunning segment", "timed, event 3"),
    }
    assert kinds(report["problems"]) == {
        ("empty caption", "good"),
        ("empty segment", "timed, event 2"),
        ("segment outside the video", "timed, event 4"),
        ("leak between splits", "copy"),
        ("leak between splits", "twice"),
        ("unreadable video", "broken.mp4"),
        ("captions without a video", "absent"),
        ("video without captions", "uncaptioned.mp4"),
    }
    assert "same file content as held in test" in cli("check", folder).stdout


def test_repairs_are_made_and_leaks_leave_training(folder):
    corpus = audit(read_corpus(folder, Source(folder="x")), folder)
    clips = {c.id: (c.span, c.captions) for c in corpus.clips("train") if c.video.file}
    assert clips == {
        "good": (None, ["two lines"]),
        "timed#1": ((0.5, 1.5), ["reversed"]),
        "timed#2": ((1, 2), ["overruns"]),
    }
    assert [video.id for video in corpus.split("val") + corpus.split("test")] == ["twice", "held"]
    with pytest.raises(vidlex.VidlexError, match="val split has 1 usable"):
        require_splits(corpus)


@pytest.mark.parametrize("form", ["h5", "npy"])
def test_features_are_audited(tmp_path, form):
    rows = np.random.default_rng(0).normal(size=(9, 3, 4))
    arrays = {"ok": rows[0], "vector": rows[1, 0], "held": rows[2], "leak": rows[2], "val": rows[3]}
    bad = {"nan": rows[4] * np.nan, "huge": rows[5] * 1e9, "narrow": rows[6, :, :2], "cube": rows}
    if form == "h5":
        with h5py.File(tmp_path / "f.h5", "w") as file:
            file.update(arrays | bad)
    else:
        (tmp_path / "f").mkdir()
        bad["pickle"] = np.array([{"a": 1}], dtype=object)
        for name, array in (arrays | bad).items():
            np.save(tmp_path / "f" / name, array)
    splits = {"held": "test", "val": "val"}
    lines = [f"{name},text,{splits.get(name, 'train')}" for name in [*arrays, *bad, "absent"]]
    (tmp_path / "captions.csv").write_text("video,caption,split\n" + "\n".join(lines))
    report = vidlex.check(tmp_path)
    others = {("leak between splits", "leak"), ("captions without a video", "absent")}
    assert kinds(report["problems"]) == {("bad features", name) for name in bad} | others
    assert report["counts"]["train"]["videos"] == 2


@pytest.mark.parametrize("keys", [("é", "é.mp4"), ("é.avi", "é.mp4"), ("é", "e\u0301")])
def test_two_arrays_for_one_video_are_an_error(tmp_path, keys):
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file.update({key: np.full((2, 3), n + 0.5) for n, key in enumerate(keys)})
    corpus = Corpus([Video("é", "train", [Event(["text"])])])
    with pytest.raises(vidlex.VidlexError, match=r"f\.h5: the features of é could be") as error:
        audit(corpus, tmp_path, [ImportedFeatures(tmp_path / "f.h5")])
    assert all(repr(key) in str(error.value) for key in keys)


def test_an_id_with_a_suffix_finds_its_own_array(tmp_path):
    for value, key in enumerate(["a.avi", "a.mp4", "b.mp4"]):
        np.save(tmp_path / f"{key}.npy", [value])
    features = ImportedFeatures(tmp_path)
    assert [features[video].item() for video in ("a.avi", "a.mp4", "b")] == [0, 1, 2]
    with pytest.raises(vidlex.VidlexError, match=r"'a\.avi\.npy' or 'a\.mp4\.npy'"):
        features["a"]


def test_real_activitynet_faults(real):
    report = vidlex.check(real / "activitynet")
    train = json.loads((real / "activitynet/train.json").read_bytes())
    findings = report["repairs"] + report["problems"]
    assert Counter(f["kind"] for f in findings if f["item"].split(",")[0] in train) == {
        "reversed segment": 2,
        "empty segment": 2,
        "overrunning segment": 29,
        "line break in caption": 5,
    }


def test_real_uca_leaks(real):
    splits = {s: json.loads((real / f"uca/{s}.json").read_bytes()) for s in ("train", "test")}
    with h5py.File(real / "uca/i3d_rgb.h5") as file:
        tested = {file[video][()].tobytes() for video in splits["test"]}
        leaked = {video for video in splits["train"] if file[video][()].tobytes() in tested}
    named = kinds(vidlex.check(real / "uca")["problems"])
    assert leaked
    assert {("leak between splits", video) for video in leaked} <= named
