"""Do the fast paths cost quality? Trains a built study's main variants both ways.

Usage: python benchmarks/quality.py STUDY SEEDS [METHOD...]. It prints the best validation score of
each run, writes only under scratch/, and never scores test data.
"""

import contextlib
import io
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from plain import PlainLikelihood, PlainRanking, PlainStorytelling

from vidlex.pipeline.study import Experiment, Params

VARIANTS = {"rsfd": "both", "hmn": "full", "hgr": "full", "vltint": "full"}
PLAIN = {
    "captioning.Likelihood": PlainLikelihood,
    "ranking.Ranking": PlainRanking,
    "paragraphs.Storytelling": PlainStorytelling,
}
OFF = {"mixed_precision": False, "captions_per_row": 1, "dss_sampling": False}
_usual_experiment = Params.experiment


def _plain_experiment(*arguments: object) -> Experiment:
    found = _usual_experiment(*arguments)
    model, training = (
        replace(config, **{key: off for key, off in OFF.items() if hasattr(config, key)})
        for config in (found.model, found.training)
    )
    return replace(found, model=model, training=training)


def validation(study: str, method: str, seed: int, plain: bool) -> float:
    """Runs the method's own notebook, as far as its learning curve."""
    [notebook] = (Path(__file__).parents[1] / "notebooks").glob(f"*_train_{method}.py")
    cells = notebook.read_text().split("\nlearning_figure(")[0].split("\n# %%\n", 1)[1]
    names = {"study": study, "variant": VARIANTS[method], "seed": seed}
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(patch("vidlex.pipeline.job.Job.checkpoint", return_value=None))
        if plain:
            stack.enter_context(patch.object(Params, "experiment", _plain_experiment))
            for name, objective in PLAIN.items():
                stack.enter_context(patch(f"vidlex.training.{name}", objective))
        exec(cells, names)
    return max(epoch["validation"] for epoch in names["history"])


study, seeds, *methods = sys.argv[1:]
for method in methods or VARIANTS:
    for way in ("ours", "plain"):
        scores = [validation(study, method, n + 1, way == "plain") for n in range(int(seeds))]
        each = ", ".join(f"{score:.1f}" for score in scores)
        print(f"{method}, {way}: {fmean(scores):.1f} ({each})", flush=True)
