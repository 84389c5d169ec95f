"""The papers' claims, each as one paired difference, and the verdict that the numbers give."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from vidlex.metrics.bootstrap import MIN_VIDEOS
from vidlex.report.evidence import Evidence
from vidlex.report.tables import decimals

ALPHA, POWER = 0.05, 0.8
UNTESTED = "not testable on this data"
MEASURED = ["method", "claim", "metric", "difference", "low", "high", "p", "videos", "seeds"]


class Claim(NamedTuple):
    method: str
    text: str
    better: str  # the variant that the claim favours
    worse: str
    metric: str = "CIDEr"
    sign: int = 1  # −1 where a lower score is better
    testable: bool = True  # by the real data of this project's studies


CLAIMS = (
    Claim("rsfd", "Frequency diffusion improves captions", "fad", "baseline"),
    Claim("rsfd", "Neighbour supervision improves captions", "dss", "baseline"),
    Claim("rsfd", "Both together improve captions", "both", "baseline"),
    Claim("rsfd", "Both together bring out rare words", "both", "baseline", "LFT recall"),
    Claim("rsfd", "A window of 5 beats one of 3", "both", "both_w3"),
    Claim("rsfd", "A window of 5 beats one of 7", "both", "both_w7"),
    Claim("hmn", "The entity module helps", "full", "no_entity"),
    Claim("hmn", "The predicate module helps", "full", "no_predicate"),
    Claim("hmn", "The sentence module helps", "full", "no_sentence"),
    Claim("hmn", "Self-critical training adds to it", "full_scst", "full"),
    Claim("hgr", "A role graph beats one sentence vector", "full", "vse", "rsum"),
    Claim("hgr", "Graph attention helps", "full", "no_attention", "rsum"),
    Claim("hgr", "Roles help", "full", "no_roles", "rsum"),
    Claim("hgr", "A video view for each level helps", "full", "no_hierarchy", "rsum"),
    Claim("vltint", "It is more accurate than MART", "full", "mart"),
    Claim("vltint", "It is more accurate than a plain Transformer", "full", "transformer"),
    Claim("vltint", "It repeats less than a plain Transformer", "full", "transformer", "R@4", -1),
    Claim("vltint", "Agents help", "full", "no_agents", testable=False),
    Claim("vltint", "Scene elements help", "full", "no_scene", testable=False),
    Claim("vltint", "Hybrid attention beats soft attention", "full", "soft"),
    Claim("vltint", "The repetition penalty cuts repeats", "full", "no_repetition", "R@4", -1),
    Claim("vltint", "The contrastive loss helps", "full", "no_contrastive"),
)
NAMES = {"rsfd": "RSFD", "hmn": "HMN", "hgr": "HGR", "vltint": "VLTinT"}
METHOD_NOTE = (
    "A difference is the variant that the claim favours less its rival, paired over test videos "
    "and seeds. The 95% interval is uncorrected. The verdict corrects for all "
    f"{len(CLAIMS)} claims by Holm's method, so an interval that just misses zero is still "
    "inconclusive. Detectable is the smallest true difference that the strictest step of that "
    f"test would find {POWER:.0%} of the time."
)


def measure_claims(evidence: Evidence) -> pd.DataFrame:
    """A row for each claim whose two variants the study has run."""
    rows = []
    for method, text, better, worse, metric, *_ in CLAIMS:
        if {(method, better), (method, worse)} <= evidence.labels.keys():
            found = evidence.difference((method, better), metric, (method, worse))
            rows.append(
                (method, text, metric, *np.round(found, 5), evidence.videos, evidence.seeds)
            )
    return pd.DataFrame(rows, columns=MEASURED)


def holm(p: np.ndarray, family: int) -> np.ndarray:
    """Adjusted p-values, where the rest of the `family` were not tested."""
    order = np.argsort(p, kind="stable")
    adjusted = np.maximum.accumulate(p[order] * (family - np.arange(len(p)))).clip(max=1)
    return adjusted[order.argsort()]


def claims_table(
    measured: pd.DataFrame, synthetic: bool = False, every: bool = False
) -> pd.DataFrame:
    """The measured claims, or `every` claim. Synthetic data tests none."""
    measured = measured.dropna(subset="difference")
    measured = measured.assign(adjusted=holm(measured["p"].to_numpy(float), len(CLAIMS)))
    found = {(row.method, row.claim): row for row in measured.itertuples()}
    normal = NormalDist().inv_cdf
    reach = (normal(1 - ALPHA / 2 / len(CLAIMS)) + normal(POWER)) / (2 * normal(0.975))
    rows = []
    for claim in CLAIMS:
        start = NAMES[claim.method], claim.text, claim.metric
        if (row := found.get(claim[:2])) is None:
            rows += [(*start, "", "", "", "not run" if claim.testable else UNTESTED)] * every
            continue
        verdict = "holds" if row.difference * claim.sign > 0 else "reversed"
        verdict += " at one seed" * (row.seeds == 1)
        if row.adjusted > ALPHA or row.videos < MIN_VIDEOS:
            verdict = "inconclusive"
        digits = decimals(claim.metric)
        figures = (
            f"{row.difference:+.{digits}f}",
            f"{row.low:+.{digits}f} to {row.high:+.{digits}f}",
            f"{reach * (row.high - row.low):.{digits}f}",
        )
        rows.append((*start, *figures, UNTESTED if synthetic else verdict))
    columns = ["Method", "Claim", "Metric", "Difference", "95% interval", "Detectable", "Verdict"]
    return pd.DataFrame(rows, columns=columns)


def claims_summary(table: pd.DataFrame) -> str:
    if table.empty:
        return "This study runs no pair of variants that tests a claim."
    counts = table["Verdict"].value_counts()
    share = f"{len(table)} of " * (len(table) < len(CLAIMS))
    verdicts = ", ".join(f"{n} × “{verdict}”" for verdict, n in counts.items())
    return f"Verdicts on {share}the papers' {len(CLAIMS)} claims: {verdicts}."
