"""Do the fast paths cost quality? Trains a built study's main variants both ways.

Usage: python benchmarks/quality.py STUDY SEEDS [METHOD...]. It prints the best validation score of
each run, stores none, and never scores test data.
"""

import contextlib
import io
import sys
from dataclasses import replace
from statistics import fmean
from typing import Any
from unittest.mock import patch

from plain import PlainLikelihood, PlainRanking, PlainStorytelling

from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

VARIANTS = {"rsfd": "both", "hmn": "full", "hgr": "full", "vltint": "full"}
PLAIN = {  # where each method finds its objective, and the plain one
    "rsfd": ("captioner.Likelihood", PlainLikelihood),
    "hmn": ("hmn.method.Likelihood", PlainLikelihood),
    "hgr": ("hgr.method.Ranking", PlainRanking),
    "vltint": ("vltint.method.Storytelling", PlainStorytelling),
}
FIRST_SEED = 1  # which every study has, so its plan gives the settings
OFF = {"mixed_precision": False, "captions_per_row": 1, "dss_sampling": False}


def without_fast_paths(config: Any) -> Any:
    return replace(config, **{key: off for key, off in OFF.items() if hasattr(config, key)})


def validation(study: str, method: str, seed: int, plain: bool) -> float:
    job = Job(study, f"{method}/{VARIANTS[method]}", seed=FIRST_SEED)
    job.seed = seed
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        if plain:
            job.config, job.training = map(without_fast_paths, (job.config, job.training))
            name, objective = PLAIN[method]
            stack.enter_context(patch(f"vidlex.models.{name}", objective))
        model = job.build()
        history = fit(
            model, job.method.objective(model, job.training, job.data), job.training, seed
        )
    return max(epoch["validation"] for epoch in history)


study, seeds, *methods = sys.argv[1:]
for method in methods or VARIANTS:
    for way in ("ours", "plain"):
        scores = [validation(study, method, n + 1, way == "plain") for n in range(int(seeds))]
        each = ", ".join(f"{score:.1f}" for score in scores)
        print(f"{method}, {way}: {fmean(scores):.1f} ({each})", flush=True)
