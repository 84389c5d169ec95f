"""Leaks that only the frames show."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import noise, write_video

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.data.audit import audit
from vidlex.data.source import ToyConfig
from vidlex.data.toy.generate import generate
from vidlex.video import copies
from vidlex.video.copies import Sketched, find_copies, sketch_all
from vidlex.video.likeness import Sketch, are_copies


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDLEX_CACHE", str(tmp_path / "cache"))


def landscape(seed, width=160):
    colours = np.random.default_rng(seed).integers(256, size=(9, width // 14, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(colours).resize((width, 120)))


def pan(seed):
    """Three seconds of a moving camera, with a cut in the middle."""
    shots = landscape(seed, 220), landscape(seed + 100, 220)
    return [shot[:, left : left + 160].copy() for shot in shots for left in range(0, 60, 4)]


def speaker(seed):
    """A fixed camera, before which only a small mouth moves."""
    frames = [landscape(0).copy() for _ in range(30)]
    for frame, level in zip(frames, np.random.default_rng(seed).integers(2, size=30), strict=True):
        frame[60:70, 70:80] = 100 + 30 * level
    return frames


def convert(source, target, options):
    command = ["ffmpeg", "-v", "error", "-i", source, *options.split(), target]
    subprocess.run(command, check=True)
    return target


def audited(folder, **files):
    """The audit of a corpus with these files in each split."""
    videos = [
        Video(Path(name).stem, split, [Event(["a caption"])], name)
        for split, names in files.items()
        for name in names
    ]
    return audit(Corpus(videos), folder)


def leaks(corpus):
    return {f.item: f.detail for f in corpus.findings if f.kind == "leak between splits"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("copy.mp4", "-c copy -metadata title=another"),
        ("copy.mkv", "-c copy"),
        ("copy.mp4", "-crf 34"),
        ("copy.avi", "-c:v mpeg4 -q:v 8"),
        ("copy.webm", "-c:v libvpx -vf scale=320:180"),
        ("copy.mp4", "-vf scale=80:60"),
        ("copy.mp4", "-r 24"),
        ("copy.mp4", "-r 6"),
    ],
)
def test_a_converted_copy_in_two_splits_is_a_leak(tmp_path, name, options):
    for seed, other in enumerate(["held.mp4", "other.mp4", "own.mp4"]):
        write_video(tmp_path / other, pan(seed))
    convert(tmp_path / "held.mp4", tmp_path / name, options)
    corpus = audited(tmp_path, train=[name, "own.mp4"], test=["other.mp4", "held.mp4"])
    assert leaks(corpus) == {"copy": "in train, with the same frames as held in test"}
    assert [video.id for video in corpus.videos] == ["own", "other", "held"]
    assert str(tmp_path) not in repr(corpus.findings)


def test_of_several_copies_those_in_the_last_split_stay(tmp_path):
    original = write_video(tmp_path / "0.mp4", pan(0))
    names = [convert(original, tmp_path / f"{n}.mp4", f"-crf {20 + n}").name for n in range(1, 8)]
    corpus = audited(tmp_path, train=names[:5], val=names[5:6], test=[names[6], "0.mp4"])
    assert [video.id for video in corpus.videos] == ["7", "0"]
    assert leaks(audited(tmp_path, train=names)) == {}


def test_clips_of_one_scene_are_no_copies(tmp_path):
    first, second = (write_video(tmp_path / f"{n}.mp4", speaker(n)) for n in range(2))
    assert not are_copies(first, second)
    assert are_copies(first, convert(first, tmp_path / "copy.mp4", "-crf 28"))

    forwards = write_video(tmp_path / "forwards.mp4", pan(0))
    assert not are_copies(forwards, write_video(tmp_path / "backwards.mp4", pan(0)[::-1]))


def test_a_still_picture_has_copies_and_plain_ones_are_told_apart(tmp_path):
    still = write_video(tmp_path / "still.mp4", [landscape(0)] * 30)
    assert are_copies(still, convert(still, tmp_path / "copy.mp4", "-crf 30 -g 5"))
    dark, darker = (
        write_video(tmp_path / f"{level}.mp4", [np.full((48, 64, 3), level, np.uint8)] * 5)
        for level in (20, 17)
    )
    assert not are_copies(dark, darker)


def test_toy_videos_are_no_copies_of_each_other(tmp_path):
    generate(tmp_path, ToyConfig(videos=300, captions=1), 0)
    names = [f"videos/toy{number:05}.mp4" for number in range(300)]
    convert(tmp_path / names[-1], tmp_path / "copy.mp4", "-crf 23")
    corpus = audited(tmp_path, train=["copy.mp4", *names[:150]], test=names[150:])
    assert list(leaks(corpus)) == ["copy"]


def test_even_among_lookalikes_each_video_is_compared_with_few(monkeypatch):
    looks = []
    monkeypatch.setattr(copies, "are_copies", lambda *pair: looks.append(pair))
    pictures = 100 + np.random.default_rng(0).normal(size=(2000, 8, 8, 3))
    videos = [Sketched(Path(str(n)), str(n), Sketch(3, 30, p)) for n, p in enumerate(pictures)]
    assert find_copies(videos[:1000], videos[1000:]) == {}
    assert len(looks) == 1000 * copies.CLOSE_LOOKS


def test_a_video_is_sketched_once_and_needs_no_cache(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", noise(5))
    first = sketch_all([path])[0][path].sketch
    renamed = Path(shutil.copy(path, tmp_path / "b.mp4"))
    with monkeypatch.context() as patch:
        patch.setattr(copies, "sketch_of", lambda _: pytest.fail("it was decoded again"))
        remembered = sketch_all([renamed])[0][renamed].sketch
    monkeypatch.setenv("VIDLEX_CACHE", str(path))  # a file, where no folder can be made
    uncached = sketch_all([path])[0][path].sketch
    for sketch in (remembered, uncached):
        assert (sketch.duration, sketch.frames) == (0.5, 5)
        assert np.array_equal(sketch.picture, first.picture)


def test_a_half_downloaded_file_is_named_as_damaged(tmp_path):
    names = ["half.mkv", "half.avi"]
    for name in names:
        content = write_video(tmp_path / name, noise(40), codec="mpeg4").read_bytes()
        (tmp_path / name).write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    corpus = audited(tmp_path, train=names)
    assert not corpus.videos
    assert [(f.kind, f.item) for f in corpus.findings] == [("unreadable video", n) for n in names]
    assert all("damaged" in finding.detail for finding in corpus.findings)
    assert str(tmp_path) not in repr(corpus.findings)


def test_real_clips_of_one_programme_are_told_from_copies(real):
    def alike(first, second):
        return are_copies(*(real / f"msrvtt/videos/video{n}.mp4" for n in (first, second)))

    assert alike(1982, 4410)
    assert alike(9458, 9820)
    assert not alike(6614, 6854)
    assert not alike(3916, 4673)
