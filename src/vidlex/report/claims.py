"""Judged claims as rows of claims.csv, and as a reader's table."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from vidlex.metrics.verdict import ALPHA, HOLDS, REVERSED
from vidlex.models.registry import about
from vidlex.pipeline.claims import Judgement
from vidlex.report.tables import counted, decimals

POWER = 0.8
COLUMNS = [
    *("method", "claim", "kind", "arm", "rival", "metric", "difference", "low", "high"),
    *("p", "detectable", "videos", "seeds", "verdict", "obstacle"),
]
METHOD_NOTE = (
    "A difference is the arm that the claim favours less its rival, paired over test videos "
    "and seeds. The 95% interval is uncorrected. The verdict corrects for all the claims that were "
    "judged together by Holm's method, so an interval that just misses zero is still "
    "inconclusive. Detectable is the smallest true difference that the strictest step of that "
    f"test would find {POWER:.0%} of the time."
)
_KINDS = {"paper": "Paper", "ours": "Study", "control": "Control"}


def claim_rows(judgements: Sequence[Judgement], videos: int, seeds: int) -> pd.DataFrame:
    rows, quantile = [], NormalDist().inv_cdf
    for claim, difference, verdict, obstacle in judgements:
        standard_error = (difference.high - difference.low) / (2 * quantile(0.975))
        detectable = standard_error * (quantile(1 - ALPHA / 2 / len(judgements)) + quantile(POWER))
        names = claim.arm.partition("/")[0], claim.claim, claim.kind, claim.arm, claim.rival
        figures = np.round([*difference, detectable], 5)
        rows.append((*names, claim.metric, *figures, videos, seeds, verdict, obstacle))
    return pd.DataFrame(rows, columns=COLUMNS)


def claims_table(claims: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for row in claims.itertuples():
        digits, verdict, figures = decimals(row.metric), row.verdict, ("", "", "")
        if row.obstacle:
            verdict += f": {row.obstacle}"
        else:
            figures = (
                f"{row.difference:+.{digits}f}",
                f"{row.low:+.{digits}f} to {row.high:+.{digits}f}",
                f"{row.detectable:.{digits}f}",
            )
        if row.seeds == 1 and verdict in (HOLDS, REVERSED):
            verdict += " at one seed"
        names = about(row.method).title, row.claim, _KINDS[row.kind], row.metric
        rows.append((*names, *figures, verdict))
    names = "Method", "Claim", "Made by", "Metric"
    return pd.DataFrame(
        rows, columns=[*names, "Difference", "95% interval", "Detectable", "Verdict"]
    )


def claims_summary(claims: pd.DataFrame) -> str:
    if claims.empty:
        return "This study makes no claim."
    verdicts = ", ".join(f"{n} × “{name}”" for name, n in claims["verdict"].value_counts().items())
    return f"Verdicts on {counted(len(claims), 'claim')}: {verdicts}."
