"""CIDEr-D with the references indexed once, for scoring many times during training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ORDERS, SIGMA = 4, 6.0
_MIXER = np.uint64(0x9E3779B97F4A7C15)

type Tokens = Sequence[str]


class _Grams(NamedTuple):
    """One entry for each distinct n-gram of each sentence."""

    sentence: np.ndarray
    order: np.ndarray  # 0 for single words
    code: np.ndarray  # a 64-bit hash
    times: np.ndarray


class CiderD:
    """Equals pycocoevalcap's score on the same tokens, with frequencies from these references."""

    def __init__(self, references: Sequence[Sequence[Tokens]]) -> None:
        sentences = [sentence for clip in references for sentence in clip]
        self._ids: dict[str, int] = {}
        self._sizes = np.array([len(clip) for clip in references])
        self._lengths = np.array([len(sentence) for sentence in sentences])
        grams = _count_grams(sentences, self._ids)
        self._codes, gram = np.unique(grams.code, return_inverse=True)
        keys = np.repeat(np.arange(len(references)), self._sizes)[grams.sentence]
        keys = keys * len(self._codes) + gram
        by_key = np.argsort(keys)
        self._keys = keys[by_key]
        first_in_clip = np.diff(self._keys, prepend=-1) > 0
        self._unseen_weight = np.log(len(references))
        self._weights = self._unseen_weight - np.log(np.bincount(gram[by_key][first_in_clip]))
        values = grams.times * self._weights[gram]
        self._sentence, self._values = grams.sentence[by_key], values[by_key]
        self._unit_values = (values * _inverse_norms(grams, values))[by_key]

    def __call__(self, candidates: Sequence[Tokens], clips: np.ndarray | None = None) -> np.ndarray:
        """Each candidate's score, from 0 to 10, against its clip; by default the clips in order."""
        clips = np.arange(len(candidates)) if clips is None else clips
        grams = _count_grams(candidates, self._ids)
        gram = np.searchsorted(self._codes, grams.code).clip(max=len(self._codes) - 1)
        seen = self._codes[gram] == grams.code
        values = grams.times * np.where(seen, self._weights[gram], self._unseen_weight)

        # Pair every n-gram of a candidate with its entries in that clip's references.
        keys = clips[grams.sentence] * len(self._codes) + gram
        first = np.searchsorted(self._keys, keys)
        matches = (np.searchsorted(self._keys, keys, side="right") - first) * seen
        ours = np.repeat(np.arange(len(keys)), matches)
        theirs = np.arange(len(ours)) + (first - np.cumsum(matches) + matches)[ours]

        candidate = grams.sentence[ours]
        lengths = np.array([len(sentence) for sentence in candidates])
        gaps = lengths[candidate] - self._lengths[self._sentence[theirs]]
        terms = np.minimum(values[ours], self._values[theirs]) * self._unit_values[theirs]
        terms *= _inverse_norms(grams, values)[ours] * np.exp(-(gaps**2) / (2 * SIGMA**2))
        totals: np.ndarray = np.bincount(candidate, terms, len(candidates))
        return 10 * totals / (ORDERS * self._sizes[clips])


def _count_grams(sentences: Sequence[Tokens], ids: dict[str, int]) -> _Grams:
    """Count n-grams; words not yet in `ids` are added to it."""
    words = np.array([ids.setdefault(w, len(ids) + 1) for s in sentences for w in s], np.uint64)
    owner = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    parts, codes = [], np.zeros(len(words) + 1, np.uint64)
    for order in range(ORDERS):
        codes = (codes[:-1] + words[order:]) * _MIXER
        codes ^= codes >> np.uint64(29)
        whole = owner[order:] == owner[: len(codes)]
        parts.append((owner[order:][whole], np.full(whole.sum(), order), codes[whole]))
    sentence, orders, code = map(np.concatenate, zip(*parts, strict=True))
    salted = code + sentence.astype(np.uint64) * _MIXER
    _, first, count = np.unique(salted, return_index=True, return_counts=True)
    return _Grams(sentence[first], orders[first], code[first], count)


def _inverse_norms(grams: _Grams, values: np.ndarray) -> np.ndarray:
    """For each entry, 1 over the norm of its sentence's vector of that order; 0 for no norm."""
    vector = grams.sentence * ORDERS + grams.order
    norms = np.sqrt(np.bincount(vector, values**2))[vector]
    inverse: np.ndarray = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    return inverse
