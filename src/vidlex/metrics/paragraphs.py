"""The paragraph protocol: one video is one sample, scored against all its reference paragraphs."""

from collections.abc import Sequence

import numpy as np

from vidlex.metrics.coco import METRICS, token_measures
from vidlex.metrics.measure import Measure, percentage
from vidlex.text.paragraphs import ngrams, normalise

PARAGRAPH_METRICS = (*METRICS, "Div@2", "R@4")

type Paragraph = Sequence[str]


def signature(normalisation: str) -> str:
    return (
        f'paragraphs with "{normalisation}" normalisation, pycocoevalcap 1.2, METEOR 1.5, CIDEr-D '
        "with frequencies from the scored references, all times 100; a lower R@4 is better"
    )


def paragraph_measures(
    systems: Sequence[Sequence[Paragraph]],
    references: Sequence[Sequence[str]],
    normalisation: str = "letters",
) -> list[dict[str, Measure]]:
    truths = [[normalise(text, normalisation, True) for text in group] for group in references]
    outputs = [[normalise(" ".join(p), normalisation) for p in system] for system in systems]
    accuracy = token_measures(outputs, truths)
    return [m | diversity(system) for m, system in zip(accuracy, systems, strict=True)]


def diversity(paragraphs: Sequence[Paragraph]) -> dict[str, Measure]:
    """Div@2 is distinct bigrams per word, and R@4 the share of 4-grams that are repeats.

    An empty paragraph counts in neither mean, and one without a 4-gram repeats nothing.
    """
    rows = []
    for sentences in paragraphs:
        words, fours = len(ngrams(sentences, 1)), ngrams(sentences, 4)
        repeats = (len(fours) - len(set(fours))) / max(len(fours), 1)
        rows.append((len(set(ngrams(sentences, 2))) / max(words, 1), repeats, words > 0))
    table = np.array(rows, dtype=float)
    return {"Div@2": Measure(table[:, ::2], percentage), "R@4": Measure(table[:, 1:], percentage)}
