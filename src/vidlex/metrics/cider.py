"""CIDEr-D with the references indexed once, for scoring many times."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np

ORDERS, SIGMA = 4, 6.0
_MIXER = np.uint64(0x9E3779B97F4A7C15)

type Tokens = Sequence[str]


class _Grams(NamedTuple):
    """One entry for each distinct n-gram of each sentence."""

    vector: np.ndarray  # ORDERS × its sentence, plus its length less 1
    code: np.ndarray  # a 64-bit hash
    times: np.ndarray


class _Index:
    """Sorted hashes. Their leading bits say where each lies, so a lookup needs no search."""

    def __init__(self, hashes: np.ndarray) -> None:
        bits = max(len(hashes).bit_length(), 1)
        self._hashes, self._shift = hashes, np.uint64(64 - bits)
        sizes = np.bincount((hashes >> self._shift).astype(np.int64), minlength=2**bits)
        self._starts = np.append(0, sizes.cumsum()).astype(np.int32)

    def matches(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every place in `wanted` and place here that hold the same hash."""
        bucket = (wanted >> self._shift).astype(np.int64)
        first = self._starts[bucket]
        sizes = self._starts[bucket + 1] - first
        ours = np.repeat(np.arange(len(wanted)), sizes)
        theirs = np.arange(len(ours)) + (first - sizes.cumsum() + sizes)[ours]
        same = np.flatnonzero(self._hashes[theirs] == wanted[ours])
        return ours[same], theirs[same]


class CiderD:
    """Equals pycocoevalcap's score on the same tokens, with frequencies from these references.

    Or they come from the references of `corpus`, which must have every word of these.
    """

    _ids: dict[str, int]
    _frequencies: tuple[_Index, np.ndarray, float]  # n-grams, their weights, and that of any other

    def __init__(self, references: Sequence[Sequence[Tokens]], corpus: Self | None = None) -> None:
        sentences = [sentence for clip in references for sentence in clip]
        distinct = dict.fromkeys(chain.from_iterable(sentences))
        self._ids = corpus._ids if corpus else {word: n for n, word in enumerate(distinct, 1)}
        self._sizes = np.array([len(clip) for clip in references])
        grams = _count_grams(sentences, self._ids)
        sentence = grams.vector // ORDERS
        keys = _salted(grams.code, np.repeat(np.arange(len(references)), self._sizes)[sentence])
        by_key = np.argsort(keys)
        self._in_clips = _Index(keys[by_key])

        if corpus:
            self._frequencies = corpus._frequencies
        else:
            once_a_clip = grams.code[by_key[_run_starts(keys[by_key])]]
            codes, clips = np.unique(once_a_clip, return_counts=True)
            most = np.log(len(references))
            self._frequencies = _Index(codes), most - np.log(clips), most
        self._borrowed = bool(corpus)
        values = grams.times * self._weigh(grams.code)[0]
        lengths = np.array([len(words) for words in sentences])[sentence]
        # Side by side, so that reading an entry is one miss of the cache.
        self._entries = np.empty((len(values), 3))
        for column, part in enumerate([values, values * _inverse_norms(grams, values), lengths]):
            self._entries[:, column] = part[by_key]

    def _weigh(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each n-gram's inverse document frequency, and the places of those that may match."""
        known, known_weights, unseen_weight = self._frequencies
        weights = np.full(len(codes), unseen_weight)
        seen, places = known.matches(codes)
        weights[seen] = known_weights[places]
        return weights, np.arange(len(codes)) if self._borrowed else seen

    def __call__(self, candidates: Sequence[Tokens], clips: np.ndarray | None = None) -> np.ndarray:
        """Each candidate's score, from 0 to 10, against its clip; by default the clips in order."""
        clips = np.arange(len(candidates)) if clips is None else clips
        grams = _count_grams(candidates, self._ids)
        weights, seen = self._weigh(grams.code)
        values, sentence = grams.times * weights, grams.vector // ORDERS

        # Pair every n-gram of a candidate with its entries in that clip's references.
        found, theirs = self._in_clips.matches(_salted(grams.code[seen], clips[sentence[seen]]))
        candidate = sentence[ours := seen[found]]
        their_values, unit_values, lengths = self._entries.take(theirs, 0).T
        gaps = np.array(list(map(len, candidates)))[candidate] - lengths
        terms = np.minimum(values[ours], their_values) * unit_values
        terms *= _inverse_norms(grams, values)[ours] * np.exp(gaps**2 / (-2 * SIGMA**2))
        totals: np.ndarray = np.bincount(candidate, terms, len(candidates))
        return 10 * totals / (ORDERS * self._sizes[clips])


def _salted(codes: np.ndarray, owners: np.ndarray) -> np.ndarray:
    salted: np.ndarray = (codes + owners.astype(np.uint64)) * _MIXER
    return salted ^ (salted >> np.uint64(29))


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])


def _count_grams(sentences: Sequence[Tokens], ids: dict[str, int]) -> _Grams:
    flat = list(chain.from_iterable(sentences))
    words = np.fromiter(map(ids.get, flat, repeat(0)), np.int64, len(flat))
    others: dict[str, int] = {}
    for place in np.flatnonzero(words == 0).tolist():  # words that no reference has
        words[place] = -others.setdefault(flat[place], len(others) + 1)
    owner = np.repeat(np.arange(len(sentences), dtype=np.int32), list(map(len, sentences)))
    parts, codes = [], np.zeros(len(words) + 1, np.uint64)
    for order in range(ORDERS):
        codes = _salted(codes[:-1], words[order:])
        whole = np.flatnonzero(owner[order:] == owner[: len(codes)])
        parts.append((ORDERS * owner[whole] + order, codes[whole]))
    vector, code = map(np.concatenate, zip(*parts, strict=True))
    by_key = np.argsort(keys := _salted(code, vector))
    first = by_key[starts := _run_starts(keys[by_key])]
    return _Grams(vector[first], code[first], np.diff(starts, append=len(keys)).astype(np.int32))


def _inverse_norms(grams: _Grams, values: np.ndarray) -> np.ndarray:
    """For each entry, 1 over the norm of its sentence's vector of that order; 0 for no norm."""
    norms = np.sqrt(np.bincount(grams.vector, values**2))
    inverse: np.ndarray = np.divide(1, norms, out=np.zeros(len(norms)), where=norms > 0)
    return inverse[grams.vector]
