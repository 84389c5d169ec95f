import re

import numpy as np
import pytest

from vidlex.core.tasks import PARAGRAPHS
from vidlex.metrics.measure import Measure, percentage
from vidlex.metrics.verdict import holm
from vidlex.pipeline.claims import Claim, judge
from vidlex.pipeline.results import Results, System
from vidlex.report.claims import claim_rows, claims_table
from vidlex.report.overview import write_overview


def results(gain, videos=200, **changes):
    """Two arms, of which mine/new scores `gain` more on each video, give or take noise."""
    rng = np.random.default_rng(0)
    old = rng.random(videos)
    systems = []
    for arm, scores in {"old": old, "new": old + gain + rng.normal(0, 0.1, videos)}.items():
        measure = Measure(np.stack([scores, np.ones(videos)], 1), percentage)
        measures = {"CIDEr": measure, "R@4": measure}
        settings = {"outputs": arm} | (changes if arm == "new" else {})
        systems.append(System(f"mine/{arm}", 1, "test", PARAGRAPHS, measures, **settings))
    return Results(systems, [f"video{n}" for n in range(videos)])


def verdict(results, metric="CIDEr", rival="mine/old"):
    [judgement] = judge([Claim("It is better", "mine/new", rival, metric)], results)
    return judgement.verdict, judgement.obstacle


def test_holm_counts_the_claims_that_were_not_tested():
    adjusted = holm(np.array([0.04, np.nan, 0.001, 0.03, np.nan]))
    assert adjusted == pytest.approx([0.12, np.nan, 0.005, 0.12, np.nan], nan_ok=True)


def test_verdicts():
    assert verdict(results(0.05)) == ("holds", "")
    assert verdict(results(-0.05)) == ("reversed", "")
    assert verdict(results(0.05), "R@4") == ("reversed", "")  # lower is better
    assert verdict(results(0.005)) == ("inconclusive", "")
    assert verdict(results(1, videos=5)) == ("inconclusive", "")
    assert np.isnan(results(1, videos=5).estimate("mine/new", "CIDEr", "mine/old").p)


def test_a_claim_is_not_tested_without_two_models_that_differ():
    assert verdict(results(1), rival="mine/other") == ("not tested", "mine/other was not run")
    assert verdict(results(1, outputs="old")) == ("not tested", "both arms gave the same outputs")
    assert verdict(results(1, idle="no word is rare")) == ("not tested", "no word is rare")


def test_a_verdict_is_corrected_for_the_studys_other_claims():
    claim, weak = Claim("It is better", "mine/new", "mine/old"), results(0.025)
    assert judge([claim], weak)[0].verdict == "holds"
    assert judge([claim] * 60, weak)[0].verdict == "inconclusive"


def test_stored_results_give_the_same_verdict(tmp_path):
    made, claims = results(0.05), [Claim("It is better", "mine/new", "mine/old")]
    made.save(tmp_path)
    assert judge(claims, Results.load(tmp_path)) == judge(claims, made)
    rows = claim_rows(judge(claims, made), made.videos, 1)
    assert claims_table(rows)["Verdict"].tolist() == ["holds at one seed"]


def test_the_overview_joins_the_studies_and_names_those_that_are_out_of_date(tmp_path):
    claims = [Claim("<b>It is better</b>", "mine/new", "mine/old")]
    for study, gain in {"cats": 0.05, "dogs": -0.05}.items():
        (tmp_path / study).mkdir()
        rows = claim_rows(judge(claims, results(gain)), 200, 3)
        rows.assign(code=f"{study} commit", data="corpus").to_csv(tmp_path / study / "claims.csv")
    write_overview(tmp_path, {"cats": True, "dogs": False})
    page = (tmp_path / "index.html").read_text()
    assert re.findall(r"<td>([^<]*)</td>\s*</tr>", page.partition("</table>")[0]) == [
        "holds",
        "reversed",
    ]
    assert re.findall(r"Out of date: the code or settings of the (\w+)", page) == ["dogs"]
    assert "cats commit; corpus" in page
    assert "<b>It" not in page
