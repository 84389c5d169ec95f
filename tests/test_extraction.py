import json

import h5py
import numpy as np
import pytest
from support import noise, write_video

from vidlex.core.errors import VidlexError
from vidlex.data.audit import audit
from vidlex.data.layouts import read_corpus
from vidlex.data.source import Source
from vidlex.video import sampling
from vidlex.video.decode import UnreadableVideo
from vidlex.video.extraction import Extraction
from vidlex.video.extractors.scene import scene
from vidlex.video.identity import differences
from vidlex.video.store import FeatureStore
from vidlex.video.stream import Stream

STREAMS = {"scene": Stream("scene"), "blobs": Stream("blobs", frames=4)}


def corpus_of(folder, count):
    for n in range(count):
        if not (folder / f"v{n}.mp4").exists():
            write_video(folder / f"v{n}.mp4", noise(10, n))
    (folder / "captions.csv").write_text(
        "video,caption\n" + "".join(f"v{n},x\n" for n in range(count))
    )
    return audit(read_corpus(folder, Source(folder="x")), folder)


def extract(folder, corpus, streams=STREAMS):
    job = Extraction(streams, folder, folder / ".cache")
    job.write(corpus := job.compute(corpus), folder / ".out")
    return corpus, {name: FeatureStore(folder / ".out" / name) for name in streams}


@pytest.fixture
def opened(monkeypatch):
    """The names of the videos that extraction opens. Opening one called in `.fail` raises."""

    class Log(list):
        fail = None

    def spy(path, real=sampling.VideoFile):
        if log.fail and log.fail[0] == path.stem:
            raise log.fail[1]
        log.append(path.stem)
        return real(path)

    log = Log()
    monkeypatch.setattr(sampling, "VideoFile", spy)
    return log


def test_each_video_is_decoded_once_across_a_kill_and_additions(tmp_path, opened):
    opened.fail = "v3", KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        extract(tmp_path, corpus_of(tmp_path, 5))
    opened.fail = None
    extract(tmp_path, corpus_of(tmp_path, 5))
    assert opened == ["v0", "v1", "v2", "v3", "v4"]
    _, stores = extract(tmp_path, corpus_of(tmp_path, 15))
    assert sorted(opened[5:]) == sorted(f"v{n}" for n in range(5, 15))

    with sampling.VideoFile(tmp_path / "v7.mp4") as file:
        plain = scene(file.sample(8).pixels)["features"]
    assert np.array_equal(stores["scene"]["v7"]["features"], plain.astype(np.float16))
    assert stores["blobs"].recipe.items() >= {"extractor": "blobs", "frames": 4}.items()
    with pytest.raises(VidlexError, match="no features for v99"):
        stores["scene"]["v99"]


def test_new_content_or_settings_are_computed_again(tmp_path, opened):
    extract(tmp_path, corpus_of(tmp_path, 2))
    write_video(tmp_path / "v1.mp4", noise(10, 99))
    extract(tmp_path, corpus_of(tmp_path, 2))
    extract(tmp_path, corpus_of(tmp_path, 2), {"scene": Stream("scene", frames=3)})
    assert opened == ["v0", "v1", "v1", "v0", "v1"]


def test_a_video_that_fails_to_decode_is_left_out_by_name(tmp_path, opened):
    opened.fail = "v1", UnreadableVideo(tmp_path / "v1.mp4", "damaged")
    corpus, stores = extract(tmp_path, corpus_of(tmp_path, 3))
    assert [video.id for video in corpus.videos] == ["v0", "v2"]
    assert (corpus.findings[-1].item, len(stores["scene"])) == ("v1.mp4", 2)


def test_a_file_of_features_is_used_and_its_gaps_are_computed(tmp_path, opened):
    with h5py.File(tmp_path / "f.h5", "w") as file:
        file["v0"] = np.ones((3, 18))
    _, stores = extract(tmp_path, corpus_of(tmp_path, 2), {"s": Stream("scene", file="f.h5")})
    assert opened == ["v1"]
    assert stores["s"]["v0"]["features"].tolist() == np.ones((3, 18)).tolist()
    with pytest.raises(VidlexError, match="features of v1 have shape"):
        extract(tmp_path, corpus_of(tmp_path, 2), {"s": Stream("blobs", file="f.h5")})


def test_each_segment_gets_its_own_frames(tmp_path):
    write_video(tmp_path / "a.mp4", 40)
    (tmp_path / "captions.csv").write_text(
        "video,caption,start,end\na,x,3,4\na,y,0,1\na,z,2.01,2.02"
    )
    corpus = audit(read_corpus(tmp_path, Source(folder="x")), tmp_path)
    store = extract(tmp_path, corpus, {"s": Stream("scene", frames=2)})[1]["s"]
    seen = []
    for clip in corpus.clips(corpus.videos[0].split):
        first, count = store.clip_rows(clip)
        grey = (store.columns["features"][first : first + count, 0] + 1.5) * 32
        seen.append(np.rint(grey / 6).tolist())
    assert seen == [[32, 37], [2, 7], [20]]


def test_a_store_from_a_later_release_is_refused(tmp_path):
    extract(tmp_path, corpus_of(tmp_path, 1))
    index = tmp_path / ".out/scene/index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"format": 9}))
    with pytest.raises(VidlexError, match="has format 9"):
        FeatureStore(index.parent)


def test_a_store_of_format_1_opens_with_the_same_values(tmp_path):
    recipe = {"extractor": "scene", "model": None, "frames": 8, "imported": None}
    index = {
        "format": 1,
        "recipe": recipe | {"revision": 1},
        "columns": {
            "features": {"dtype": "<f2", "shape": [2]},
            "position": {"dtype": "<f8", "shape": []},
        },
        "counts": {"a": 2, "b": 1},
    }
    (tmp_path / "index.json").write_text(json.dumps(index))
    np.array([[1, 2], [3, 4], [5, 6.5]], "<f2").tofile(tmp_path / "features.bin")
    np.array([0.25, 0.75, 0.5], "<f8").tofile(tmp_path / "position.bin")
    store = FeatureStore(tmp_path)
    assert store["a"]["position"].tolist() == [0.25, 0.75]
    assert store["b"]["features"].tolist() == [[5, 6.5]]
    assert store.recipe == recipe | {"identity": None}
    assert differences(store.recipe) == []
