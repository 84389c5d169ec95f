"""Cached features answer only while all that made them is the same."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
from support import noise, write_video

from vidlex.core import code, device, revisions
from vidlex.core.corpus import Corpus, Event, Video
from vidlex.core.errors import VidlexError
from vidlex.video.extraction import Extraction, Extractors
from vidlex.video.frozen_text import FrozenText
from vidlex.video.identity import differences, require_extractor
from vidlex.video.index import FolderIndex
from vidlex.video.store import FeatureStore
from vidlex.video.stream import Stream

FRAME_STREAMS = {"scene", "blobs", "appearance"}
IN_THE_INDEX = {f"indexed {name}" for name in FRAME_STREAMS}
FROM_THE_MODEL = {"appearance", "indexed appearance", "text", "words"}


class Bench:
    """Every user of the cache, on one video, with stand-ins for the extractors themselves."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.model = folder, str(folder / "model")
        self.sources = folder / "src"
        unused = shutil.ignore_patterns("__pycache__", "*.safetensors")
        shutil.copytree(code.SOURCES / "vidlex", self.sources / "vidlex", ignore=unused)
        write_video(folder / "videos/a.mp4", noise(2))
        (folder / "model").mkdir()
        for name in ("config.json", "model.safetensors"):
            (folder / "model" / name).write_text("first")

        self._calls = []
        monkeypatch.setenv("VIDLEX_CACHE", str(folder / "user cache"))
        monkeypatch.setattr(code, "SOURCES", self.sources)
        monkeypatch.setattr(Extractors, "apply", self._apply)
        monkeypatch.setattr(FrozenText, "_embed", self._embed)

    def _apply(self, stream, source):
        self._calls.append(stream)
        return {"features": np.ones((len(source), 4))}

    def _embed(self, texts):
        self._calls.append("words")
        return np.ones((len(texts), 4))

    def computed(self):
        """What has to be computed now. Afterwards, all of it is cached."""
        streams = {name: Stream(name) for name in ("scene", "blobs")}
        streams |= {name: Stream(name, self.model) for name in ("appearance", "text")}
        corpus = Corpus([Video("a", "train", [Event(["a dog"])], "a.mp4", "digest")])
        job = Extraction(streams, self.folder / "videos", self.folder / "cache")
        job.write(job.compute(corpus), self.folder / "stores")
        FrozenText(self.recipe("appearance"), self.folder / "cache")(["dog"])

        recipes = {f"indexed {name}": streams[name].recipe() for name in FRAME_STREAMS}
        FolderIndex(self.folder / "videos", Extractors(recipes)).refresh()
        calls, self._calls = self._calls, []
        return set(calls)

    def recipe(self, stream):
        return FeatureStore(self.folder / "stores" / stream).recipe

    def edit(self, file, old, new):
        path = self.sources / "vidlex" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    assert bench.computed() == FRAME_STREAMS | IN_THE_INDEX | FROM_THE_MODEL
    return bench


@pytest.mark.parametrize(
    ("file", "old", "new", "again"),
    [
        ("video/extractors/scene.py", "/ 32", "/ 16", {"scene", "indexed scene"}),
        ("video/decode.py", "SIDE = 720", "SIDE = 360", FRAME_STREAMS | IN_THE_INDEX),
        ("video/pretrained.py", "text.lower()", "text", {"text", "words"}),
        ("video/decode.py", "# frames skipped", "# another comment\n\n", set()),
        ("video/extractors/scene.py", "The median colour", "Another docstring", set()),
        ("video/shots.py", "SHORTEST = 1.0", "SHORTEST = 2.0", set()),
    ],
)
def test_an_edit_recomputes_just_what_it_can_change(bench, file, old, new, again):
    bench.edit(file, old, new)
    assert bench.computed() == again


def test_a_changed_model_folder_recomputes_its_readers(bench):
    Path(bench.model, "README.md").write_text("notes")
    bench.model = str(Path(bench.model).rename(bench.folder / "moved"))
    assert bench.computed() == set()
    Path(bench.model, "model.safetensors").write_text("other")
    assert bench.computed() == FROM_THE_MODEL


def test_new_hub_weights_recompute_their_readers(bench, monkeypatch):
    def publish(commit):
        revisions._hub_commit.cache_clear()  # as in a new process
        config = f"snapshots/{commit}/config.json"
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: config)

    bench.model = "someone/a-model"
    publish("first")
    assert bench.computed() == FROM_THE_MODEL
    publish("first")
    assert bench.computed() == set()
    trained_on = bench.recipe("appearance")
    publish("second")
    assert bench.computed() == FROM_THE_MODEL
    assert differences(trained_on, bench.recipe("appearance")) == [
        "the model's revision was first, and is second"
    ]


def test_another_precision_recomputes_what_a_model_made(bench, monkeypatch):
    recipe = bench.recipe("appearance")
    monkeypatch.setattr(device, "fast_dtype", lambda _: torch.float64)
    assert bench.computed() == FROM_THE_MODEL
    [change] = differences(recipe)
    assert change.endswith("and is float64")


def test_another_torch_recomputes_what_it_made(bench, monkeypatch):
    version = code._version
    monkeypatch.setattr(code, "_version", lambda name: "99" if name == "torch" else version(name))
    assert bench.computed() == FROM_THE_MODEL


def test_the_index_holds_the_values_of_the_edited_extractor(bench):
    script = """
from pathlib import Path
from vidlex.video.extraction import Extractors
from vidlex.video.index import FolderIndex
from vidlex.video.stream import Stream
index = FolderIndex(Path("videos"), Extractors({"scene": Stream("scene").recipe()}))
index.refresh()
print(index.rows["a.mp4"][0, 0])
"""

    def first_value():
        environment = os.environ | {"PYTHONPATH": str(bench.sources)}
        command = [sys.executable, "-B", "-c", script]
        return float(subprocess.check_output(command, cwd=bench.folder, env=environment))

    before = first_value()
    bench.edit("video/extractors/scene.py", "- 1.5", "- 0.5")
    assert first_value() == pytest.approx(before + 1, abs=0.01)


def test_a_model_that_cannot_be_had_is_named_without_loading_it(tmp_path, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    monkeypatch.setenv("VIDLEX_CACHE", str(tmp_path / ".cache"))
    (tmp_path / "config.json").write_text("{}")
    reasons = {"someone/absent": "no network", str(tmp_path): "no safetensors weights"}
    for model, reason in reasons.items():
        with pytest.raises(VidlexError, match=f"Cannot load the model {model}: .*{reason}"):
            require_extractor(Stream("appearance", model).recipe())
