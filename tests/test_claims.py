import numpy as np
import pandas as pd
import pytest

from vidlex.report.claims import CLAIMS, UNTESTED, claims_table, holm


def test_holm_counts_the_claims_that_were_not_tested():
    assert holm(np.array([0.04, 0.001, 0.03]), 5) == pytest.approx([0.12, 0.005, 0.12])


@pytest.mark.parametrize(
    ("metric", "changes", "verdict"),
    [
        ("CIDEr", {}, "holds"),
        ("CIDEr", {"seeds": 1}, "holds at one seed"),
        ("CIDEr", {"difference": -2.0}, "reversed"),
        ("R@4", {}, "reversed"),  # lower is better
        ("CIDEr", {"p": 0.01}, "inconclusive"),  # only before the correction is it small
        ("CIDEr", {"videos": 5}, "inconclusive"),
    ],
)
def test_verdicts(metric, changes, verdict):
    claim = next(claim for claim in CLAIMS if claim.metric == metric)
    row = {"method": claim.method, "claim": claim.text, "difference": 2.0, "low": 1.0, "high": 3.0}
    measured = pd.DataFrame([row | {"p": 0.001, "videos": 500, "seeds": 3} | changes])
    assert claims_table(measured)["Verdict"].tolist() == [verdict]
    assert claims_table(measured, synthetic=True)["Verdict"].tolist() == [UNTESTED]
