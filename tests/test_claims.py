import re

import numpy as np
import pandas as pd
import pytest

from vidlex.report.claims import CLAIMS, MEASURED, UNTESTED, claims_table, holm
from vidlex.report.overview import write_overview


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


def test_the_overview_has_every_claim_and_none_from_toy_data(tmp_path):
    for study, claim in {"msrvtt": CLAIMS[0], "toy": CLAIMS[1], "uca": CLAIMS[2]}.items():
        (tmp_path / study).mkdir()
        row = claim.method, claim.text, claim.metric, 2.0, 1.0, 3.0, 0.001, 500, 3
        rows = pd.DataFrame([row], columns=MEASURED).assign(code=f"{study} commit", data="corpus")
        rows.to_csv(tmp_path / study / "claims.csv", index=False)
    write_overview(tmp_path)
    table, _, rest = (tmp_path / "index.html").read_text().partition("</table>")
    assert "msrvtt commit; corpus" in rest
    assert "toy commit" not in rest
    verdicts = re.findall("<td>([^<]*)</td></tr>", table)
    assert len(verdicts) == len(CLAIMS)
    assert verdicts[:3] == ["holds", "not run", "not run"]
    assert UNTESTED in verdicts
