"""After `dvc repro` on the toy grid: every model must clearly beat the blind baselines."""

from vidlex.report.evidence import Evidence
from vidlex.study.results import BASELINE
from vidlex.study.workspace import Workspace

evidence = Evidence(Workspace("toy"))
for key in [*evidence.experiments, *evidence.tuned]:
    for name in ("commonest", "shuffled"):
        blind = evidence.results.mean((BASELINE, name), "CIDEr")
        gain = evidence.difference(key, "CIDEr", (BASELINE, name))
        assert gain.low > blind, f"{key} does not double the {name} baseline's CIDEr: {gain}"
print(f"All {len(evidence.experiments) + len(evidence.tuned)} models beat the blind baselines.")
