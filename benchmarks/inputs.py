"""Made-up captions and features with MSVD's shapes: Zipf words, about eight in a sentence."""

from functools import cache

import numpy as np
import torch

from vidlex.core.corpus import Clip, Event, Video
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.roles.spans import Labelled, Role
from vidlex.text.frequency import FrequencyConfig, build_vocabulary
from vidlex.text.vocabulary import TextConfig, Vocabulary
from vidlex.training.features import ClipFeatures

WORDS, MAX_WORDS = 9464, 18


def made_up_clips(count: int, captions: int, seed: int = 0) -> list[Clip]:
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, WORDS + 1) ** 1.1
    lengths = (3 + rng.negative_binomial(4, 0.47, (count, captions))).clip(max=MAX_WORDS)
    words = iter(rng.choice(WORDS, lengths.sum(), p=weights / weights.sum()).tolist())
    clips = []
    for number, row in enumerate(lengths):
        texts = [" ".join(f"w{next(words)}" for _ in range(length)) for length in row]
        clips.append(Clip(str(number), Video(str(number), "train", [Event(texts)]), None, texts))
    return clips


@cache
def vocabulary() -> Vocabulary:
    videos = [[text.split() for text in clip.captions] for clip in made_up_clips(1200, 40)]
    videos.append([[f"w{n}" for n in range(WORDS)]])  # so that it has every word
    return build_vocabulary(videos, TextConfig(1, MAX_WORDS), FrequencyConfig(count_share=0.00247))


def random_features(
    clips: int, shapes: list[tuple[int, int]], device: torch.device
) -> ClipFeatures:
    """A stream for each (rows, width)."""
    rng = np.random.default_rng(0)
    streams = [rng.standard_normal((clips, *shape), np.float32) for shape in shapes]
    return ClipFeatures.of([list(stream.astype(np.float16)) for stream in streams], device)


def made_up_graph(text: str) -> Graph:
    """A verb and two or three phrases for every six words, about as in MSR-VTT."""
    words, frames = text.split(), []
    for verb in range(1, len(words) - 1, 6):
        frame = [Role(0, 1, "ARG0"), Role(verb, verb + 1, "V")]
        edges = sorted({min(verb + step, len(words)) for step in (1, 3, 6)})
        frames.append(frame + list(map(Role, edges, edges[1:], ["ARG1", "ARGM-LOC"])))
    return Graph.build(Labelled(words, frames))


def figure(name: str, ours: float, peer: float, peer_name: str, unit: str) -> dict:
    """A row of benchmarks.json, from two rates."""
    rates = {"ours": float(f"{ours:.3g}"), "peer": float(f"{peer:.3g}")}
    return {"name": name, **rates, "peer_name": peer_name, "unit": unit} | {
        "ratio": round(ours / peer, 2)
    }
