"""ROUGE-L as pycocoevalcap defines it, with a row of the subsequence table in one integer."""

from collections.abc import Sequence

BETA = 1.2


def rouge_l(candidate: str, references: Sequence[Sequence[str]]) -> float:
    """The F-score of the best precision and the best recall, which may be two references'."""
    words = candidate.split(" ") if candidate else []
    places: dict[str, int] = {}
    for place, word in enumerate(words):
        places[word] = places.get(word, 0) | 1 << place
    ones, longest, recall = (1 << len(words)) - 1, 0, 0.0
    for reference in references:
        row = ones  # a bit falls to 0 at each word where the common subsequence grows
        for mask in filter(None, map(places.get, reference)):
            matched = row & mask
            row = (row + matched) | (row - matched)
        common = len(words) - (row & ones).bit_count()
        longest, recall = max(longest, common), max(recall, common / len(reference))
    if not longest:
        return 0.0
    precision = longest / len(words)
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision)
