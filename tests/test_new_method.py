"""Follows docs/new-method.md, with the page's own code and settings."""

import json
import re
import shutil

from ruamel.yaml import YAML
from small_project import ROOT, shell

PAGE = (ROOT / "docs/new-method.md").read_text()


def test_the_recipe_trains_tunes_reports_and_captions(project, tmp_path):
    copy, yaml = shutil.copytree(project, tmp_path / "copy", symlinks=True), YAML(typ="safe")
    (copy / "src/vidlex/models/mine.py").write_text(re.search("```python\n([^`]*)", PAGE)[1])
    shell(copy, "sh", "-c", re.search("sed .*", PAGE)[0])

    params = json.loads(json.dumps(yaml.load(copy / "params.yaml")))
    params["run"] |= {"pages": [], "package": []}
    params["run"]["self_critical"]["hmn"] = []
    for place, addition in re.findall(r"^\| `(.*)` \| `(.*)` \|$", PAGE, re.MULTILINE):
        section = params
        for key in place.replace("grids.toy", "run").replace("toy", "own").split("."):
            section = section[key]
        section |= yaml.load(addition)
    yaml.dump(params, copy / "params.yaml")

    stages = yaml.load(copy / "dvc.yaml")["stages"]
    for name, method in {"rsfd": "rsfd", "hmn_scst": "hmn"}.items():
        stages |= json.loads(json.dumps({name: stages[name]}).replace(method, "mine"))
    yaml.dump({"stages": stages}, copy / "dvc.yaml")

    installed = "env", f"PYTHONPATH={copy / 'src'}"
    shell(copy, *installed, "dvc", "repro")
    assert "mine plain + SCST" in (copy / "reports/own/index.html").read_text()
    run = copy / "runs/own/models/mine/plain_scst-1"
    first = json.loads((run / "test.json").read_bytes())[0]
    video = f"data/raw/own/videos/{first['image_id']}.mp4"
    said = shell(copy, *installed, "vidlex", "caption", video, "--model", run, "--json")
    assert first["caption"]
    assert json.loads(said)[0]["caption"] == first["caption"]
