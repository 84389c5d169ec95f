"""Tables about frequency diffusion."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from vidlex.core.errors import some
from vidlex.text.vocabulary import Vocabulary


def host_table(hosts: Mapping[str, str], vocabulary: Vocabulary) -> pd.DataFrame:
    """Hosts by falling number of guests, each with its guests, commonest first."""
    guests = defaultdict(list)
    for word, host in hosts.items():
        guests[host].append(word)
    rows = [(host, vocabulary.counts[host], len(g), some(g, 10)) for host, g in guests.items()]
    table = pd.DataFrame(rows, columns=["Host", "Its occurrences", "Guests", "Rare words"])
    return table.sort_values("Guests", ascending=False, kind="stable")
