"""Tables that describe a corpus and its vocabulary, and how finely numbers are shown."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from vidlex.data.corpus import Corpus
from vidlex.errors import some
from vidlex.text.frequency import CLASSES
from vidlex.text.vocabulary import Vocabulary


def decimals(column: str) -> int:
    """Recall of rare words is a fraction of a point on real data; counts of words are whole."""
    return 2 if column.endswith("recall") else 0 if column.endswith("words") else 1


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


def class_table(vocabulary: Vocabulary) -> pd.DataFrame:
    rows = []
    for rule, classes in vocabulary.classes.items():
        for name in CLASSES:
            words = [word for word in vocabulary.counts if classes[word] == name]
            share = sum(vocabulary.counts[w] for w in words) / sum(vocabulary.counts.values())
            samples = ", ".join(words[:: max(len(words) // 6, 1)][:6])
            rows.append((rule, name, len(words), 100 * share, samples))
    return pd.DataFrame(
        rows, columns=["Rule", "Class", "Words", "Tokens (%)", "Evenly spaced samples"]
    )


def tail_finding(vocabulary: Vocabulary, gamma: float) -> str:
    rare = class_table(vocabulary).query("Rule == 'ratio' and Class == 'LFT'").iloc[0]
    if not rare["Words"]:
        return (
            f"No word is low-frequency at γ = {gamma:g}, so diffusion by the ratio rule does "
            "nothing here. Videos with few captions need a larger γ; see the second figure."
        )
    return (
        f"{rare['Words']:,} of {len(vocabulary.counts):,} words are low-frequency (LFT), and they "
        f"make up {rare['Tokens (%)']:.1f}% of the training tokens."
    )


def host_table(hosts: Mapping[str, str], vocabulary: Vocabulary) -> pd.DataFrame:
    """Hosts by falling number of guests, each with its guests, commonest first."""
    guests = defaultdict(list)
    for word, host in hosts.items():
        guests[host].append(word)
    rows = [(host, vocabulary.counts[host], len(g), some(g, 10)) for host, g in guests.items()]
    table = pd.DataFrame(rows, columns=["Host", "Its occurrences", "Guests", "Rare words"])
    return table.sort_values("Guests", ascending=False, kind="stable")
