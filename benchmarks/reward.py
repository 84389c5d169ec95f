"""The reward for one batch: CIDEr-D of 5 samples for each of 64 clips."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np
from inputs import figure, made_up_clips
from pycocoevalcap.cider.cider_scorer import CiderScorer, cook_refs, precook

from vidlex.metrics.cider import CiderD


def reward_speed(batches: int = 20) -> Iterator[dict]:
    clips = made_up_clips(3000, 25)
    ours = CiderD([[text.split() for text in clip.captions[5:]] for clip in clips])
    # The peer too counts its n-grams and document frequencies once, outside the timing.
    peer = CiderScorer()
    peer.crefs = cooked = [cook_refs(clip.captions[5:]) for clip in clips]
    peer.compute_doc_freq()

    groups = np.arange(64 * batches).reshape(batches, 64)
    samples = [[text for clip in group for text in clips[clip].captions[:5]] for group in groups]
    start = perf_counter()
    for group, texts in zip(groups, samples, strict=True):
        ours([text.split() for text in texts], group.repeat(5))
    middle = perf_counter()
    for group, texts in zip(groups, samples, strict=True):
        peer.crefs = [cooked[clip] for clip in group.repeat(5)]
        peer.ctest = [precook(text) for text in texts]
        peer.compute_cider()
    rates = 320 * batches / np.diff([start, middle, perf_counter()])
    name = "pycocoevalcap's CiderScorer, with references counted once"
    yield figure("reward", *rates, name, "samples/s")
