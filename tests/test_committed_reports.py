"""The real studies' reports, as committed."""

import pandas as pd
import pytest
from small_project import ROOT, read_yaml

import vidlex

REFERENCES = {"msrvtt": "test_videodatainfo.json.zip", "uca": "test.json"}
PREDICTIONS = [min(ROOT.glob(f"reports/{study}/predictions/*/*")) for study in REFERENCES]


def results(study):
    return pd.read_csv(ROOT / "reports" / study / "results.csv")


@pytest.mark.parametrize("study", REFERENCES)
def test_they_hold_every_run_and_every_claim_of_the_study(study):
    settings = read_yaml(ROOT / "studies" / study / "params.yaml")
    runs = {(*arm.split("/"), seed) for arm in settings["arms"] for seed in settings["seeds"]}
    found = results(study).query("method != 'baseline'").groupby(["method", "variant", "seed"])
    assert set(found.groups) == runs
    claims = pd.read_csv(ROOT / "reports" / study / "claims.csv")
    assert claims["claim"].tolist() == [claim["claim"] for claim in settings["claims"]]


@pytest.mark.parametrize("path", PREDICTIONS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_predictions_score_again_to_the_results(real, path):
    study, method = path.parents[2].name, path.parent.name
    rows = results(study).query("method == @method and split == 'test' and seed == 1")
    references = real / study / REFERENCES[study]
    scores = vidlex.score(path, references, subset=True, paragraph=method == "vltint")
    stored = rows[rows["variant"] == path.stem].set_index("metric")["value"]
    # Version 0.1.0 joined UCA's reference sentences in the file's order, not in that of time.
    tolerance = 0.03 if study == "uca" else 1e-4
    assert stored[list(scores)].to_dict() == pytest.approx(scores, abs=tolerance)
