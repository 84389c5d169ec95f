"""The reward for one batch: CIDEr-D of 5 samples for each of 64 clips."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np
from inputs import made_up_clips
from pycocoevalcap.cider.cider_scorer import CiderScorer, cook_refs, precook

from vidlex.metrics.cider import CiderD


def reward_speed(batches: int = 10) -> Iterator[dict]:
    clips = made_up_clips(3000, 25)
    ours = CiderD([[text.split() for text in clip.captions[5:]] for clip in clips])
    # The peer too counts its n-grams and document frequencies once, outside the timing.
    peer = CiderScorer()
    peer.crefs = cooked = [cook_refs(clip.captions[5:]) for clip in clips]
    peer.compute_doc_freq()

    seconds = np.zeros(2)
    for chosen in np.arange(64 * batches).reshape(batches, 64):
        samples = [text for clip in chosen for text in clips[clip].captions[:5]]
        start = perf_counter()
        ours([text.split() for text in samples], chosen.repeat(5))
        middle = perf_counter()
        peer.crefs = [cooked[clip] for clip in chosen.repeat(5)]
        peer.ctest = [precook(text) for text in samples]
        peer.compute_cider()
        seconds += middle - start, perf_counter() - middle
    rates = (320 * batches / seconds).tolist()
    yield {
        "name": "reward",
        "ours": rates[0],
        "peer": rates[1],
        "peer_name": "pycocoevalcap's CiderScorer, with references counted once",
        "unit": "samples/s",
    }
