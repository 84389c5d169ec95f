"""Small videos, corpora and models that the tests make for themselves."""

import json
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import torch

from vidlex.core.corpus import Clip, Event, Video
from vidlex.models import best, hgr, hmn, rsfd, vltint
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.roles.spans import Labelled, Role
from vidlex.pipeline.run import Run
from vidlex.text.embedding import HASHED, sentence_encoder
from vidlex.text.frequency import FrequencyConfig, build_vocabulary
from vidlex.text.vocabulary import TextConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.targets import Targets
from vidlex.video.stream import Stream

STEP = 6  # grey levels between one numbered frame and the next


def write_video(
    path, frames=20, codec="libx264", pix_fmt="yuv420p", size=(64, 48), times=None, **settings
):
    """Encode pictures, or that many frames whose brightness is their number, at 10 a second."""
    if isinstance(frames, int):
        frames = [np.full((*size[::-1], 3), n * STEP % 256, np.uint8) for n in range(frames)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=settings.get("container")) as container:
        stream = container.add_stream(codec, rate=10, options=settings.get("options"))
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.pix_fmt = pix_fmt
        if codec == "mpeg4":  # its default quality blurs the frames' numbers
            stream.cctx.qmin = stream.cctx.qmax = 1
        if "rotation" in settings:
            stream.set_display_rotation(settings["rotation"])
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = times[number] if times else number, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def noise(count, seed=0):
    return list(np.random.default_rng(seed).integers(256, size=(count, 48, 64, 3), dtype=np.uint8))


def numbers(frames):
    return np.rint(frames.pixels.mean((1, 2, 3)) / STEP).astype(int).tolist()


def write_json(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def cli(*arguments, **options):
    command = [sys.executable, "-c", "from vidlex.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


ANIMALS = ["dog", "cat", "bird", "horse", "otter", "yak"]
VERBS = ["runs", "sleeps", "jumps"]


def animal_clips(count, seed=0):
    """Clips whose two streams say which animal does what, and their features."""
    rng = np.random.default_rng(seed)
    animals, verbs = rng.integers(len(ANIMALS), size=count), rng.integers(len(VERBS), size=count)
    clips = []
    for n, (a, v) in enumerate(zip(animals, verbs, strict=True)):
        core = f"{ANIMALS[a]} {VERBS[v]}"
        captions = [f"a {core}", f"a {core} here", f"the {core} in a field{n % 4}"]
        clips.append(Clip(f"v{n}", Video(f"v{n}", "train", [Event(captions)]), None, captions))
    tables = [
        torch.from_numpy(np.eye(6)[labels].repeat(5, 0) + rng.normal(0, 0.1, (count * 5, 6))).half()
        for labels in (animals, verbs)
    ]
    ranges = np.stack([np.arange(count) * 5, np.full(count, 5)], 1)
    return clips, ClipFeatures(tables, [ranges, ranges])


def vocabulary_of(clips, max_words=8):
    videos = [[text.split() for text in clip.captions] for clip in clips]
    return build_vocabulary(videos, TextConfig(1, max_words), FrequencyConfig(0.1, 0.05, 0.1))


def with_objects(features):
    """Add a third stream for HMN, in which clips have 0, 1, 2, ... detected objects."""
    ranges = features.ranges[0].copy()
    ranges[:, 1] = np.arange(len(ranges)) % 5
    return ClipFeatures([*features.tables, features.tables[0]], [*features.ranges, ranges])


def targets_of(clips):
    """HMN's targets, in which the captions that start with "the" have no nouns."""
    phrases = {
        text: ([] if text.startswith("the") else text.split()[1::2], text.split(maxsplit=2)[2])
        for clip in clips
        for text in clip.captions
    }
    return Targets.build(phrases, sentence_encoder(HASHED))


CAPTIONERS = ["rsfd", "lstm", "transformer", "best"]


def small_captioner(kind, vocabulary, **changes):
    """A model for `captioner_data`, with seeded random weights."""
    torch.manual_seed(0)
    if kind == "rsfd":
        return rsfd.Model(rsfd.Config(32, 2, 2, 0.1, rows=3), [6, 6], vocabulary)
    if kind == "best":
        config = best.Config(32, 2, 2, rows=3, scene_words=2, **{"consensus": False} | changes)
        model = best.Model(config, [6, 6], vocabulary)
        model.lexicon.normal_()
        model.grades.data.normal_(0, 0.05)
        return model
    sizes = {"rows": 3, "objects": 4, "queries": 2, "object_layers": 1, "query_layers": 2}
    sizes |= {"layers": 2, "word_width": 24, "text_width": 32, "input_dropout": 0.1}
    weights = {f"{name}_weight": 0.02 for name in ("entity", "predicate", "sentence")}
    config = hmn.Config(32, 2, generator=kind, **sizes | weights | changes)
    return hmn.Model(config, [6, 6, 6], vocabulary)


def captioner_data(kind, count, seed=0):
    clips, features = animal_clips(count, seed)
    if kind in ("rsfd", "best"):
        return clips, features
    return clips, with_objects(features)


def animal_graphs(clips):
    graphs = {}
    for text in (text for clip in clips for text in clip.captions):
        words = text.split()
        frame = [Role(0, 2, "ARG0"), Role(2, 3, "V"), Role(3, len(words), "ARGM-LOC")]
        graphs[text] = Graph.build(Labelled(words, [frame[: 2 + (len(words) > 3)]]))
    return graphs


def small_retriever(vocabulary, **changes):
    torch.manual_seed(0)
    return hgr.Model(hgr.Config(16, 12, dropout=0.0, **changes), [12], vocabulary)


def random_streams(rng):
    """One event's frames, and from none to several things in two of them."""
    frames, things = rng.integers(1, 7), rng.integers(5)
    return {
        "frames": {
            "features": rng.normal(size=(frames, 6)).astype(np.float16),
            "position": np.sort(rng.random(frames)),
        },
        "things": {
            "features": rng.normal(size=(things, 5)).astype(np.float16),
            "position": np.sort(rng.choice([0.25, 0.75], things)),
        },
    }


def small_storyteller(vocabulary, wild=True, **changes):
    """`wild` weights are large, so that every input shows in the output."""
    torch.manual_seed(0)
    settings = {"environment": ["frames"], "agents": "things", "scene": "frames", "width": 32}
    settings |= {"word_width": 12, "layers": 2, "heads": 2, "dropout": 0.0, "rows": 5}
    config = vltint.Config(**settings | {"elements": 3, "text_width": 8} | changes)
    model = vltint.Model(
        config, [{"frames": 6, "things": 5}[n] for n in config.streams], vocabulary
    )
    if config.scene:
        model.encoder.place_words(torch.randn(model.encoder.lexicon.shape).numpy())
    for weight in model.parameters():
        if wild:
            weight.data += torch.randn(weight.shape) * 0.2
    return model


def save_run(folder, method, model, *extractors):
    Run(method, model, {name: Stream(name).recipe() for name in extractors}, 1, {}).save(folder)
    return folder
