"""Made-up captions with MSVD's shape: Zipf words, and about eight of them in a sentence."""

import numpy as np

from vidlex.data.corpus import Clip, Event, Video

WORDS = 9464


def made_up_clips(count: int, captions: int, seed: int = 0) -> list[Clip]:
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, WORDS + 1) ** 1.1
    lengths = (3 + rng.negative_binomial(4, 0.47, (count, captions))).clip(max=18)
    words = iter(rng.choice(WORDS, lengths.sum(), p=weights / weights.sum()).tolist())
    clips = []
    for number, row in enumerate(lengths):
        texts = [" ".join(f"w{next(words)}" for _ in range(length)) for length in row]
        clips.append(Clip(str(number), Video(str(number), "train", [Event(texts)]), None, texts))
    return clips
