"""`vidlex check` says whether a data set can be used."""

import json

import numpy as np
from support import cli, noise, write_video

import vidlex


def write_data(folder, count):
    for n in range(count):
        write_video(folder / f"clip{n}.mp4", noise(3, n))
    rows = "".join(f'clip{n},"two\nlines"\n' for n in range(count))
    (folder / "captions.csv").write_text(f"video,caption\n{rows}")


def test_repaired_data_is_usable_and_masks_are_no_features(tmp_path):
    write_data(tmp_path, 7)
    (tmp_path / "masks").mkdir()
    for n in range(7):
        np.save(tmp_path / f"masks/clip{n}", np.zeros((3, 4, 4) if n % 2 else (4, 4)))
    (tmp_path / "list.m3u").write_text("clip0.mp4")
    before = sorted(tmp_path.rglob("*"))
    done = cli("check", tmp_path, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["usable"], len(report["repairs"])) == (0, True, 7)
    assert [(p["kind"], p["item"]) for p in report["problems"]] == [("skipped file", "list.m3u")]
    assert str(tmp_path) not in done.stdout
    assert sorted(tmp_path.rglob("*")) == before


def test_too_few_clips_fail(tmp_path):
    write_data(tmp_path, 2)
    done = cli("check", tmp_path)
    assert done.returncode == 1
    assert "usable clips" in done.stderr
    assert "No faults" not in done.stdout


def test_no_clip_at_all_is_a_fault(tmp_path):
    (tmp_path / "youcookii_annotations_trainval.json").write_text('{"database": {}}')
    report = vidlex.check(tmp_path)
    assert (report["usable"], report["problems"][0]["kind"]) == (False, "no usable clip")


def test_a_sample_of_a_benchmark_is_usable_unless_its_own_faults_empty_a_split(tmp_path):
    event = {"duration": 2, "timestamps": [[0, 1], [1, 2]], "sentences": ["a dog", "a cat"]}
    for split in ("train", "val", "test"):
        (tmp_path / f"{split}.json").write_text(json.dumps({f"{split}_video": event}))
    write_video(tmp_path / "train_video.mp4")
    report = vidlex.check(tmp_path)
    assert report["usable"]
    assert "Too few of its videos are here to train on. The val split" in report["notes"][-1]

    (tmp_path / "val_video.mp4").write_text("not a video")
    assert "The val split has 0 usable clips" in vidlex.check(tmp_path)["error"]
