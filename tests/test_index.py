import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from safetensors.numpy import save
from support import noise, write_video

from vidlex.core import digests
from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint
from vidlex.video.extraction import Extractors
from vidlex.video.index import FolderIndex
from vidlex.video.stream import Stream

RECIPES = {"scene": Stream("scene", frames=2).recipe()}


class CountingExtractors(Extractors):
    def __init__(self, recipes=RECIPES):
        super().__init__(recipes)
        self.calls = []

    def __call__(self, path, streams):
        self.calls.append((path.name, streams))
        return super().__call__(path, streams)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDLEX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(digests, "FRESH_NANOSECONDS", -(10**12))  # remember even new files
    return tmp_path / "videos"


def write_grey(path, level):
    """Uncompressed, so that all such files have one size and decode exactly."""
    frames = [np.full((48, 64, 3), level, np.uint8)] * 2
    return write_video(path, frames, codec="rawvideo", pix_fmt="bgr24")


def grey_rows(level):
    return np.full((2, 18), level / 32 - 1.5, np.float16)


def refreshed(folder, extractors=None):
    index = FolderIndex(folder, extractors or CountingExtractors())
    index.refresh()
    return index


@pytest.mark.parametrize("same_process", [True, False])
def test_videos_of_equal_size_and_time_that_swap_names_keep_their_features(folder, same_process):
    dark, light = write_grey(folder / "a.avi", 32), write_grey(folder / "b.avi", 192)
    for path in (dark, light):
        os.utime(path, ns=(10**18, 10**18))
    assert dark.stat().st_size == light.stat().st_size
    index = refreshed(folder)
    assert not index.refresh()

    spare = dark.rename(folder / "spare")
    light.rename(dark)
    spare.rename(light)
    if not same_process:
        index = FolderIndex(folder, index.extractors)
    assert index.refresh()
    assert np.array_equal(index.rows["a.avi"], grey_rows(192))
    assert np.array_equal(index.rows["b.avi"], grey_rows(32))
    assert len(index.extractors.calls) == 2


def test_only_new_content_and_new_streams_are_computed(folder):
    for number in range(2):
        write_video(folder / f"{number}.mp4", noise(3, number))
    shutil.copy(folder / "0.mp4", folder / "copy.mp4")
    index = refreshed(folder)
    assert index.extractors.calls == [("0.mp4", ["scene"]), ("1.mp4", ["scene"])]
    assert np.array_equal(index.rows["copy.mp4"], index.rows["0.mp4"])

    write_video(folder / "1.mp4", noise(3, 9))
    (folder / "copy.mp4").unlink()
    index = refreshed(folder, CountingExtractors(RECIPES | {"blobs": Stream("blobs").recipe()}))
    assert index.extractors.calls == [("0.mp4", ["blobs"]), ("1.mp4", ["scene", "blobs"])]
    assert list(index.rows) == ["0.mp4", "1.mp4"]


def test_files_that_are_not_read_are_named(folder):
    write_video(folder / "sub/good.3gp")
    write_video(folder / ".hidden.mp4")
    (folder / "list.m3u8").write_text("#EXTM3U\n")
    (folder / "notes.txt").write_text("not meant as a video")
    (folder / "text.mp4").write_text("not a video")
    (folder / "empty.mp4").touch()
    (folder / "link.mp4").symlink_to(folder / "gone.mp4")
    index = refreshed(folder)
    assert list(index.rows) == ["sub/good.3gp"]
    assert list(index.skipped) == [".hidden.mp4", "list.m3u8"]
    assert {name: reason.partition(" (")[0] for name, reason in index.failures.items()} == {
        "empty.mp4": "the file is empty",
        "link.mp4": "no such file",
        "text.mp4": "not a readable video",
    }


def test_stored_features_of_another_width_than_the_model_expects_are_refused(folder):
    write_grey(folder / "a.avi", 32)
    refreshed(folder)
    with pytest.raises(VidlexError, match="expects scene features 7 wide"):
        refreshed(folder, Extractors(RECIPES, {"scene": 7}))


def test_an_index_of_format_1_is_rebuilt_and_left_as_it_is(folder, tmp_path):
    """Format 1 knew a video by name, size and time, so its entries may be another's."""
    videos = [write_grey(folder / "a.avi", 32), write_grey(folder / "b.avi", 192)]
    name = fingerprint(1, str(folder), [fingerprint(1, RECIPES["scene"], [])])
    old = tmp_path / f"cache/search/{name}.sqlite"
    old.parent.mkdir(parents=True)
    with closing(sqlite3.connect(old)) as database, database:
        database.execute("create table videos (name blob primary key, stamp, rows)")
        for path in videos:
            stamp = f"{path.stat().st_size} {path.stat().st_mtime_ns}"
            entry = [path.name.encode(), stamp, save({"rows": grey_rows(32)})]
            database.execute("insert into videos values (?, ?, ?)", entry)
    before = old.read_bytes()

    index = refreshed(folder)
    assert np.array_equal(index.rows["a.avi"], grey_rows(32))
    assert np.array_equal(index.rows["b.avi"], grey_rows(192))
    assert old.read_bytes() == before
