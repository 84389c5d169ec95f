"""After `dvc repro` on the toy grid: every model must clearly double its blind baselines' score."""

from vidlex.models.methods import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.report.evidence import Evidence
from vidlex.study.results import BASELINE, HEADLINE
from vidlex.study.workspace import Workspace

BLIND = {
    CAPTIONS: ["commonest", "shuffled"],
    RETRIEVAL: ["chance"],
    PARAGRAPHS: ["constant_paragraph", "shuffled_paragraph"],
}

evidence = Evidence(Workspace("toy"))
for task, names in BLIND.items():
    keys = [*evidence.trained(task), *(evidence.tuned if task == CAPTIONS else ())]
    assert keys, f"no model for {task}"
    for key in keys:
        for name in names:
            blind = evidence.results.mean((BASELINE, name), HEADLINE[task])
            gain = evidence.difference(key, HEADLINE[task], (BASELINE, name))
            assert gain.low > blind, f"{key} does not double the {name} baseline: {gain}"
    print(f"All {len(keys)} models for {task} beat the blind baselines.")
