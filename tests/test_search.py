import json
import shutil

import pytest
import torch
from support import animal_clips, cli, noise, save_run, vocabulary_of, write_video

import vidlex
from vidlex.commands import search as searching
from vidlex.models import hgr
from vidlex.video.extraction import Extractors


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDLEX_CACHE", str(tmp_path / "cache"))
    for number in range(4):
        write_video(tmp_path / f"videos/{'sub/' * (number == 3)}{number}.mp4", noise(3, number))
    return tmp_path / "videos"


@pytest.fixture
def run(tmp_path):
    torch.manual_seed(0)
    model = hgr.Model(hgr.Config(16, 8), [18], vocabulary_of(animal_clips(20)[0]))
    return save_run(tmp_path / "run", "hgr", model, "scene")


def test_only_changed_files_are_indexed_again(folder, run, monkeypatch):
    read, extract = [], Extractors.__call__
    monkeypatch.setattr(
        Extractors, "__call__", lambda s, p, n: read.append(p.name) or extract(s, p, n)
    )
    before, files = vidlex.search("a dog runs", folder, run), sorted(folder.rglob("*"))
    assert [r["score"] for r in before] == sorted((r["score"] for r in before), reverse=True)
    searching._library.cache_clear()  # as in a new process
    assert vidlex.search("A dog runs!", folder, run) == before
    assert sorted(read) == ["0.mp4", "1.mp4", "2.mp4", "3.mp4"]
    assert sorted(folder.rglob("*")) == files

    shutil.copy(folder / "2.mp4", folder / "1.mp4")
    (folder / "0.mp4").unlink()
    write_video(folder / "sub/3.mp4", noise(3, 9))
    after = {r["video"]: r["score"] for r in vidlex.search("a dog runs", folder, run)}
    assert read[4:] == ["3.mp4"]  # the content of 1.mp4 is known
    assert set(after) == {str(folder / name) for name in ("1.mp4", "2.mp4", "sub/3.mp4")}
    assert after[str(folder / "1.mp4")] == pytest.approx(after[str(folder / "2.mp4")])


def test_a_bad_file_is_named_and_the_rest_are_ranked(folder, run):
    (folder / "bad.mp4").write_text("not a video")
    done = cli("search", "a cat", folder, "--model", run, "--json", "--top", 3)
    assert done.returncode == 1
    assert "bad.mp4: not a readable video" in done.stderr
    assert len(json.loads(done.stdout)) == 3


def test_every_word_of_a_long_query_counts(folder, run):
    start = "a dog runs " * 166
    dog, cat = (vidlex.search(f"{start} a {end}", folder, run) for end in ("dog", "cat"))
    assert len(dog) == 4
    assert dog != cat


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "no words"),
        (" ?! ", "no words"),
        ("zzz qqq", "knows none of the query's words: zzz, qqq"),
        ("a" * 10_001, "over the limit"),
    ],
)
def test_a_useless_query_is_refused(folder, run, query, message):
    with pytest.raises(vidlex.VidlexError, match=message):
        vidlex.search(query, folder, run)


def test_a_folder_without_videos_is_refused(folder, run):
    for path, message in {run: "has no videos", folder / "0.mp4": "not a folder"}.items():
        with pytest.raises(vidlex.VidlexError, match=message):
            vidlex.search("a dog", path, run)


def test_the_frozen_model_finds_real_clips(real, tmp_path, monkeypatch):
    monkeypatch.setenv("VIDLEX_CACHE", str(tmp_path / "cache"))
    rows = (real / "msrvtt/MSRVTT_JSFUSION_test.csv").read_text().splitlines()[1:9]
    queries = dict(row.split(",", 3)[2:] for row in rows)
    for name in queries:
        (tmp_path / f"{name}.mp4").symlink_to(real / f"msrvtt/videos/{name}.mp4")
    hits = [name in vidlex.search(query, tmp_path)[0]["video"] for name, query in queries.items()]
    assert sum(hits) >= 6
    assert (
        len(vidlex.search("zzz qqq", tmp_path)) == len(vidlex.search("dog " * 500, tmp_path)) == 8
    )
