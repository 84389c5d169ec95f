"""Tables that describe a corpus, and how numbers are shown."""

from collections import defaultdict

import pandas as pd

from vidlex.core.corpus import Corpus
from vidlex.core.errors import some


def decimals(column: str) -> int:
    """Recall of rare words is a fraction of a point on real data; counts of words are whole."""
    return 2 if column.endswith("recall") else 0 if column.endswith("words") else 1


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def coverage_table(corpus: Corpus) -> pd.DataFrame:
    rows = [
        (split, *counts.values(), 100 * counts["videos"] / max(counts["listed videos"], 1))
        for split, counts in corpus.coverage().items()
    ]
    columns = ["Split", "Videos listed", "Videos used", "Clips", "Captions", "Coverage (%)"]
    return pd.DataFrame(rows, columns=columns)


def findings_table(corpus: Corpus) -> pd.DataFrame:
    """One row for each kind of fault that the audit found."""
    groups = defaultdict(list)
    for finding in corpus.findings:
        groups[finding.kind, finding.action].append(finding.item)
    rows = [(kind, action, len(items), some(items)) for (kind, action), items in groups.items()]
    return pd.DataFrame(rows, columns=["Fault", "Action", "Count", "Items"])
