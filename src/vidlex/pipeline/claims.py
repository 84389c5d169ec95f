"""Judging a study's claims. A user's claim is judged as a paper's is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from vidlex.metrics.bootstrap import Estimate
from vidlex.metrics.catalogue import LOWER_IS_BETTER
from vidlex.metrics.verdict import holm, verdict
from vidlex.pipeline.results import Results


@dataclass(frozen=True)
class Claim:
    """That `arm` is better than `rival` by `metric`."""

    claim: str
    arm: str
    rival: str  # another arm, or a baseline such as baseline/nearest
    metric: str = "CIDEr"
    kind: Literal["paper", "ours", "control"] = "ours"


class Judgement(NamedTuple):
    claim: Claim
    difference: Estimate  # the arm's score less the rival's; NaN if the claim was not tested
    verdict: str
    obstacle: str  # why it was not tested, if so


def judge(claims: Sequence[Claim], results: Results) -> list[Judgement]:
    """The p-values are corrected for all of the study's claims, tested or not."""
    obstacles = [obstacle(results, claim.arm, claim.rival) for claim in claims]
    differences = [
        Estimate(*[np.nan] * 4) if why else results.estimate(c.arm, c.metric, c.rival)
        for c, why in zip(claims, obstacles, strict=True)
    ]
    corrected = holm(np.array([difference.p for difference in differences]))
    judgements = []
    for claim, difference, p, why in zip(claims, differences, corrected, obstacles, strict=True):
        gain = -difference.value if claim.metric in LOWER_IS_BETTER else difference.value
        if math.isnan(gain) and not why:
            why = f"{claim.metric} is undefined here"
        judgements.append(Judgement(claim, difference, verdict(gain, p), why))
    return judgements


def obstacle(results: Results, arm: str, rival: str) -> str:
    """Why a comparison of these two says nothing about what sets them apart, if it does not."""
    if absent := [name for name in (arm, rival) if not results.runs(name)]:
        return f"{absent[0]} was not run"
    if idle := [run.idle for run in results.runs(arm) if run.idle]:
        return idle[0]
    ours, theirs = ([s.outputs for s in results.systems if s.arm == name] for name in (arm, rival))
    return "both arms gave the same outputs" if ours == theirs else ""
