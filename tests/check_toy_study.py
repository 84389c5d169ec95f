"""After `dvc repro` on the toy grid: every model must clearly beat its blind baselines.

Captioners and retrievers must double them. A constant paragraph is a far stronger rival.
"""

from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.pipeline.results import BASELINE, HEADLINE
from vidlex.pipeline.workspace import Workspace
from vidlex.report.evidence import Evidence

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
            needed = 0 if task == PARAGRAPHS else blind
            assert gain.low > needed, f"{key} must gain {needed} on the {name} baseline: {gain}"
    print(f"All {len(keys)} models for {task} beat the blind baselines.")
