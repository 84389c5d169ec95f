"""The real studies' reports, as committed."""

import pandas as pd
import pytest
from small_project import ROOT

import vidlex
from vidlex.pipeline.study import TUNED, load_params

REFERENCES = {"msrvtt": "test_videodatainfo.json.zip", "uca": "test.json"}
PREDICTIONS = [path for s in REFERENCES for path in sorted(ROOT.glob(f"reports/{s}/predictions/*"))]


def results(study):
    return pd.read_csv(ROOT / "reports" / study / "results.csv")


@pytest.mark.parametrize("study", REFERENCES)
def test_results_hold_every_run_of_the_grid(study):
    grid = load_params(ROOT / "params.yaml").grids[study]
    runs = {(*model, seed) for model in grid.models() for seed in grid.seeds}
    found = results(study).query("method != 'baseline'").groupby(["method", "variant", "seed"])
    assert set(found.groups) == runs


@pytest.mark.parametrize("path", PREDICTIONS, ids=lambda path: path.stem)
def test_predictions_score_again_to_the_run_chosen_on_validation(real, path):
    study, method = path.parents[1].name, path.stem.removesuffix(TUNED)
    table = results(study).query("method == @method")
    table = table[table["variant"].str.endswith(TUNED) == (method != path.stem)]
    validation = table.query("split == 'val' and metric == 'CIDEr'")
    chosen = validation.groupby("variant")["value"].mean().idxmax()
    rows = table[table["variant"] == chosen].query("split == 'test' and seed == 1")
    references = real / study / REFERENCES[study]
    scores = vidlex.score(path, references, subset=True, paragraph=method == "vltint")
    stored = rows.set_index("metric")["value"][list(scores)].to_dict()
    assert stored == pytest.approx(scores, abs=1e-4)
