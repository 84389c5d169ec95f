"""Ranks in both directions, and the recalls made from them. A tie never flatters."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from vidlex.core.corpus import Clip
from vidlex.core.errors import VidlexError
from vidlex.metrics.measure import Measure, percentage, ratio
from vidlex.text.tokens import plain

CUTS = (1, 5, 10)
DIRECTIONS = ("t2v", "v2t")
MAX_PAIRS = 500_000_000  # of clips and queries; their scores take 4 bytes each


class Benchmark(NamedTuple):
    """A split's queries, and the clips that are right for each."""

    gallery: list[int]  # the split's clips that are searched
    queries: list[str]
    right: np.ndarray  # (pairs, 2): a query, and a place in the gallery; sorted by query
    protocol: str

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> Self:
        """The fixed queries, where the data set has some. Otherwise every distinct caption."""
        if fixed := [n for n, clip in enumerate(clips) if plain(clip.video.query or "")]:
            queries = [plain(clips[n].video.query or "") for n in fixed]
            right = np.arange(len(fixed))[:, None].repeat(2, 1)
            return cls(fixed, queries, right, "one fixed query a clip")
        places: dict[str, int] = {}
        pairs = {
            (places.setdefault(plain(text), len(places)), number)
            for number, clip in enumerate(clips)
            for text in clip.captions
        }
        if len(places) * len(clips) > MAX_PAIRS:
            raise VidlexError(
                f"Retrieval would score {len(places):,} captions against {len(clips):,} clips, "
                f"and the limit is {MAX_PAIRS:,} pairs. Use a smaller held-out split."
            )
        protocol = "each distinct caption is a query, right for every clip that has it"
        return cls(list(range(len(clips))), list(places), np.array(sorted(pairs)), protocol)

    def ranks(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """From (queries, gallery) scores: each query's rank, and each clip's."""
        if not np.isfinite([scores.min(), scores.max()]).all():
            raise VidlexError("Some retrieval scores are not finite.")
        return {"t2v": _ranks(scores, *self.right.T), "v2t": _ranks(scores.T, *self.right.T[::-1])}

    def measures(self, ranks: dict[str, np.ndarray], clips: int) -> dict[str, Measure]:
        """With a row for each of the split's clips. A query goes with its first right clip."""
        gallery = np.array(self.gallery)
        first = self.right[np.unique(self.right[:, 0], return_index=True)[1], 1]
        measures, halves = {}, []
        for name, owners in zip(DIRECTIONS, (gallery[first], gallery), strict=True):
            count = np.bincount(owners, minlength=clips)
            hits = [np.bincount(owners, ranks[name] <= cut, clips) for cut in CUTS]
            for cut, found in zip(CUTS, hits, strict=True):
                measures[f"{name}_R@{cut}"] = Measure(np.stack([found, count], 1), percentage)
            total = np.bincount(owners, ranks[name], clips)
            measures[f"{name}_MnR"] = Measure(np.stack([total, count], 1), mean_rank)
            halves += [sum(hits), count]
        return measures | {"rsum": Measure(np.stack(halves, 1), recall_sum)}


def _ranks(scores: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """1, plus the wrong items that score at least as high as the row's best right one."""
    right, best = scores[rows, columns], np.full(len(scores), -np.inf, scores.dtype)
    np.maximum.at(best, rows, right)
    tied = np.bincount(rows[right == best[rows]], minlength=len(scores))
    ranks: np.ndarray = 1 + np.count_nonzero(scores >= best[:, None], axis=1) - tied
    return ranks


def mean_rank(sums: np.ndarray) -> np.ndarray:
    return ratio(sums[..., 0], sums[..., 1])


def recall_sum(sums: np.ndarray) -> np.ndarray:
    total: np.ndarray = percentage(sums[..., :2]) + percentage(sums[..., 2:])
    return total


def outcome_measures(outcome: Mapping[str, Any], clips: Sequence[Clip]) -> dict[str, Measure]:
    """From a run's test.json: the fused score's metrics, each level's, and selection."""
    benchmark = Benchmark.of(clips)
    measures: dict[str, Measure] = {}
    for number, (level, ranks) in enumerate(outcome["ranks"].items()):
        found = benchmark.measures({k: np.array(v) for k, v in ranks.items()}, len(clips))
        measures |= {f"{level}_{k}": found[k] for k in ("t2v_R@1", "rsum")} if number else found
    for clip, kind, *credits in sorted(outcome["choices"], key=lambda row: row[1]):
        for test, credit in zip(("selection", "shuffled"), credits, strict=True):
            name = f"{test}_{kind}"
            if name not in measures:
                measures[name] = Measure(np.zeros((len(clips), 2)), percentage)
            measures[name].statistics[clip] = credit, 1
    return measures


def median_ranks(outcome: Mapping[str, Any]) -> dict[str, float]:
    ranks = next(iter(outcome["ranks"].values()))
    return {f"{name}_MedR": float(np.median(ranks[name])) for name in DIRECTIONS}


class Choice(NamedTuple):
    """Which of two captions describes this test clip?"""

    clip: int
    kind: str
    true: str
    altered: str
