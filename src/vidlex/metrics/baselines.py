"""Systems that learn nothing, to show what a score is worth."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from vidlex.core.corpus import Clip
from vidlex.core.vectors import unit
from vidlex.metrics.cider import CiderD
from vidlex.text.tokens import join_tokens, plain, tokenize
from vidlex.video.store import FeatureStore

_POOL = 100  # sentences among which the most typical is sought
_BLOCK = 512  # clips compared with the training set at once


def commonest_caption(train: Sequence[Clip]) -> str:
    """The caption that the most training clips have."""
    counts = Counter(t for clip in train for t in set(map(plain, clip.captions)))
    commonest = min(counts, key=lambda text: (-counts[text], text))
    return join_tokens(commonest.split())


def nearest_captions(
    train: Sequence[Clip], clips: Sequence[Clip], stores: Mapping[str, FeatureStore]
) -> list[str]:
    """The most typical caption of the nearest training clip, by cosine of centred mean features."""
    parts = []
    for store in stores.values():
        rows = store.columns["features"]
        spans = map(store.clip_rows, [*train, *clips])
        means = np.stack([rows[a : a + n].sum(0, dtype=np.float32) / max(n, 1) for a, n in spans])
        parts.append(unit(means - means[: len(train)].mean(0)))
    known, queries = np.split(np.hstack(parts), [len(train)])
    blocks = np.split(queries, range(_BLOCK, len(queries), _BLOCK))
    nearest = np.concatenate([(block @ known.T).argmax(1) for block in blocks]).tolist()

    tokens = [[tokenize(text) for text in clip.captions] for clip in train]
    cider = CiderD(tokens)
    typical = {n: cider(tokens[n], np.full(len(tokens[n]), n)).argmax() for n in set(nearest)}
    return [train[n].captions[typical[n]] for n in nearest]


def with_shuffled_video(captions: Sequence[str], seed: int) -> list[str]:
    """What a model says when every clip's video is swapped for another clip's."""
    cycle = np.random.default_rng(seed).permutation(len(captions))
    donors = np.empty_like(cycle)
    donors[cycle] = np.roll(cycle, 1)
    return [captions[donor] for donor in donors.tolist()]


def constant_paragraph(train: Sequence[Sequence[Clip]], rng: np.random.Generator) -> list[str]:
    """For each place in a paragraph, the training sentence most like the others at that place."""
    paragraph = []
    for place in range(max(map(len, train))):
        texts = [text for video in train if len(video) > place for text in video[place].captions]
        pool = [tokenize(texts[n]) for n in rng.permutation(len(texts))[:_POOL]]
        pairs = np.indices((len(pool), len(pool))).reshape(2, -1)
        scores = CiderD([[words] for words in pool])([pool[n] for n in pairs[0]], pairs[1])
        likeness = np.bincount(pairs[0], scores * (pairs[0] != pairs[1]))
        paragraph.append(join_tokens(pool[likeness.argmax()]))
    return paragraph


def with_shuffled_events(paragraphs: Sequence[Sequence[str]], seed: int) -> list[list[str]]:
    """What a model says of another video with about as many events, fitted to the true number."""
    sizes = [len(paragraph) for paragraph in paragraphs]
    order = np.lexsort([np.random.default_rng(seed).random(len(sizes)), np.array(sizes)]).tolist()
    donors = dict(zip(order, [*order[1:], order[-2]], strict=True))
    return [fitted(paragraphs[donors[number]], size) for number, size in enumerate(sizes)]


def fitted(sentences: Sequence[str], count: int) -> list[str]:
    return [sentences[place % len(sentences)] for place in range(count)]
