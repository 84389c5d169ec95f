"""The role parser against the toy generator's true roles, and against any files that are named.

Usage: python benchmarks/roles.py [ROLES.jsonl...], each in AllenNLP's form.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from vidlex.data.source import ToyConfig
from vidlex.data.toy.generate import generate
from vidlex.models.hgr.roles.agreement import role_scores
from vidlex.models.hgr.roles.labeller import label
from vidlex.models.hgr.roles.reader import read_roles

with TemporaryDirectory() as folder:
    generate(Path(folder), ToyConfig(200, 8, 3), seed=99)
    truths = {"toy": read_roles(Path(folder, "roles.jsonl"))}
for name, truth in (truths | {name: read_roles(Path(name)) for name in sys.argv[1:]}).items():
    print(f"{name}, {len(truth):,} sentences")
    for level, scores in role_scores(label([s.words for s in truth]), truth).items():
        print(f"  {level}:", ", ".join(f"{key} {value:.1f}" for key, value in scores.items()))
