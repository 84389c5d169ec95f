"""The paragraph protocol: one video is one sample, scored against all its reference paragraphs."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from vidlex.metrics.coco import METRICS, scorers, token_measures
from vidlex.metrics.measure import Measure, percentage
from vidlex.text.language import Language, language_of
from vidlex.text.paragraphs import ngrams, normalise

PARAGRAPH_METRICS = (*METRICS, "Div@2", "R@4")
_SCRIPTS = {
    Language.ENGLISH: "",
    Language.SPACED: " in any script",
    Language.UNSPACED: " in any script, scored by characters",
}

type Paragraph = Sequence[str]


def signature(normalisation: str, language: Language = Language.ENGLISH) -> str:
    """What `paragraph_measures` does with references in this language."""
    return (
        f'paragraphs with "{normalisation}" normalisation{_SCRIPTS[language]}, pycocoevalcap 1.2, '
        f"{scorers(language)}; a lower R@4 is better"
    )


def paragraph_measures(
    systems: Sequence[Sequence[Paragraph]],
    references: Sequence[Sequence[str]],
    normalisation: str = "letters",
) -> list[dict[str, Measure]]:
    """The references decide the language. METEOR is left out unless it is English."""
    english = language_of(chain.from_iterable(references)) == Language.ENGLISH
    tokens = partial(normalise, normalisation=normalisation, english=english)
    truths = [[tokens(text, reference=True) for text in group] for group in references]
    outputs = [[tokens(" ".join(paragraph)) for paragraph in system] for system in systems]
    accuracy = token_measures(outputs, truths, with_meteor=english)
    return [m | diversity(system, english) for m, system in zip(accuracy, systems, strict=True)]


def diversity(paragraphs: Sequence[Paragraph], english: bool = True) -> dict[str, Measure]:
    """Div@2 is distinct bigrams per word, and R@4 the share of 4-grams that are repeats.

    An empty paragraph counts in neither mean, and one without a 4-gram repeats nothing.
    """
    rows = []
    for sentences in paragraphs:
        words, pairs, fours = (ngrams(sentences, order, english) for order in (1, 2, 4))
        repeats = (len(fours) - len(set(fours))) / max(len(fours), 1)
        rows.append((len(set(pairs)) / max(len(words), 1), repeats, bool(words)))
    table = np.array(rows, dtype=float)
    return {"Div@2": Measure(table[:, ::2], percentage), "R@4": Measure(table[:, 1:], percentage)}
