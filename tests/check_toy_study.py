"""After `dvc repro` on the toy study: every model must clearly beat its blind baselines.

Captioners and retrievers must double them. A constant paragraph is a far stronger rival.
"""

from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.metrics.catalogue import BASELINE, HEADLINE
from vidlex.pipeline.study import load_study
from vidlex.pipeline.workspace import Workspace
from vidlex.report.evidence import Evidence

BLIND = {
    CAPTIONS: ["commonest", "shuffled"],
    RETRIEVAL: ["chance"],
    PARAGRAPHS: ["constant_paragraph", "shuffled_paragraph"],
}

workspace = Workspace("toy")
evidence = Evidence(workspace, load_study(workspace))
for task, names in BLIND.items():
    arms = [*evidence.trained(task), *(evidence.tuned if task == CAPTIONS else ())]
    assert arms, f"no model for {task}"
    for arm in arms:
        for name in names:
            blind = evidence.results.mean(f"{BASELINE}/{name}", HEADLINE[task])
            gain = evidence.difference(arm, HEADLINE[task], f"{BASELINE}/{name}")
            needed = 0 if task == PARAGRAPHS else blind
            assert gain.low > needed, f"{arm} must gain {needed} on the {name} baseline: {gain}"
    print(f"All {len(arms)} models for {task} beat the blind baselines.")
