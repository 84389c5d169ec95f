"""VLTinT from real pixels, with all three extractors: a check of the machinery, not a benchmark.

MSR-VTT training clips are joined in threes. The model is asked about videos that it has learned.
"""

import numpy as np
import pandas as pd
from PIL import Image
from small_project import ROOT, dvc, lay_out, read_yaml, shell, study_file
from support import write_video

import vidlex
from vidlex.core.corpus import Corpus
from vidlex.data.layouts import read_corpus
from vidlex.data.source import Source
from vidlex.metrics.cider import CiderD
from vidlex.models.vltint.objective import read_stories
from vidlex.pipeline.run import Run
from vidlex.text.tokens import tokenize
from vidlex.video.decode import VideoFile
from vidlex.video.shots import shots
from vidlex.video.store import FeatureStore

SPLITS = ["train"] * 6 + ["val", "val", "test", "test"]
SECONDS = 2  # of each clip: two of its frames, for a second each


def join_clips(source, folder):
    videos = [v for v in read_corpus(source, Source("msrvtt", ".")).split("train") if v.file]
    rows = []
    for number, split in enumerate(SPLITS):
        frames = []
        for place, video in enumerate(videos[3 * number : 3 * number + 3]):
            with VideoFile(source / video.file) as file:
                pixels = file.sample(2).pixels[[0] * 10 + [-1] * 10]
            frames += [np.asarray(Image.fromarray(frame).resize((320, 240))) for frame in pixels]
            span = place * SECONDS, (place + 1) * SECONDS
            texts = video.events[0].captions[:2] * 40  # so that one epoch learns them
            rows += [(f"joined{number}", text, *span, split) for text in texts]
        write_video(folder / f"joined{number}.mp4", frames)
    table = pd.DataFrame(rows, columns=["video", "caption", "start", "end", "split"])
    table.to_csv(folder / "captions.csv", index=False)


def test_from_joined_clips_to_a_paragraph(real, tmp_path):
    data, runs = tmp_path / "data/raw/own", tmp_path / "runs/own"
    join_clips(real / "msrvtt", data)
    lay_out(tmp_path)
    shell(tmp_path, "vidlex", "init", "--study", "own", "--like", "toy")
    with study_file(tmp_path) as own:
        own |= read_yaml(ROOT / "studies/activitynet/params.yaml")
        own |= {"name": "own", "data": {"folder": "own"}}
        own["features"]["appearance"]["frames"] = 2
        vltint = own["methods"]["vltint"]
        vltint["model"] |= {"width": 64, "word_width": 64, "layers": 1, "heads": 2, "elements": 6}
        training = {"epochs": 1, "batch_size": 6, "learning_rate": 0.003, "warmup_steps": 10}
        vltint["training"] = training | {"average": 0}
    dvc(tmp_path, "repro", "train@vltint/full-1")

    run, corpus = Run.load(runs / "models/vltint/full-1"), Corpus.load(runs / "corpus.json")
    stores = {name: FeatureStore(runs / "features" / name) for name in run.recipes}
    clips = corpus.clips("train")
    events = [event for story in read_stories(run.model, stores, clips) for event in story.events]
    assert 3 < sum(bool(len(event.detections)) for event in events) < len(events)  # people
    seen = [{run.model.vocabulary.words[n] for n in event.words.flatten()} for event in events]
    said = [{word for text in clip.captions for word in tokenize(text)} for clip in clips]
    overlap = np.array([[len(a & b) for b in said] for a in seen])
    assert overlap.diagonal().mean() > 1.5 * overlap.mean()

    (tmp_path / "events.json").write_text("[[4, 6], [0, 2], [2, 4]]")
    sentences, cuts = [], []
    for video in corpus.split("train")[:2]:
        options = {"model": runs / "models/vltint/full-1", "events": tmp_path / "events.json"}
        sentences += [e["sentence"].split() for e in vidlex.describe(data / video.file, **options)]
        cuts += [round(start, 1) for start, _ in shots(data / video.file)]
    assert cuts.count(2) + cuts.count(4) >= 3
    cider = CiderD([[tokenize(text) for text in clip.captions] for clip in clips])
    places = np.arange(len(sentences))
    assert cider(sentences, places).mean() > 2 * cider(sentences, places + 6).mean()
