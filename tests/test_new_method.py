"""Follows docs/new-method.md, with the page's own code and settings."""

import json
import re

import pandas as pd
from ruamel.yaml import YAML
from small_project import ROOT, copy_of, dvc, shell, stages_run, study_file

PAGE = (ROOT / "docs/new-method.md").read_text()


def test_one_file_and_a_few_lines_end_with_a_verdict(project, tmp_path):
    copy = copy_of(project, tmp_path)
    (copy / "src/vidlex/models/mine.py").write_text(re.search("```python\n([^`]*)", PAGE)[1])
    added = YAML(typ="safe").load(re.search("```yaml\n([^`]*)", PAGE)[1])
    with study_file(copy) as study:
        study["methods"] |= added["methods"]
        study |= {"arms": ["rsfd/baseline", *added["arms"]], "pages": ["data"]}
        study["claims"] += added["claims"]

    ran = sorted(stages_run(dvc(copy, "repro", "summary")))  # DVC orders the runs as it likes
    assert ran == ["plan", "score", "summary", "train@mine/plain-1", "train@mine/tuned-1"]
    [claim] = pd.read_csv(copy / "reports/own/claims.csv").query("method == 'mine'").itertuples()
    cider = pd.read_csv(copy / "reports/own/results.csv").query("split == 'test'")
    cider = cider[cider["metric"] == "CIDEr"].set_index("variant")["value"]
    assert abs(claim.difference - (cider["plain"] - cider["baseline"])) < 1e-3
    assert claim.verdict in ("holds", "reversed", "inconclusive")
    assert claim.claim in (copy / "reports/own/index.html").read_text()

    run = copy / "runs/own/models/mine/tuned-1"
    first = json.loads((run / "test.json").read_bytes())[0]
    video = f"data/raw/own/videos/{first['image_id']}.mp4"
    installed = {"PYTHONPATH": str(copy / "src")}
    said = shell(copy, "vidlex", "caption", video, "--model", run, "--json", **installed)
    assert first["caption"]
    assert json.loads(said)[0]["caption"] == first["caption"]
