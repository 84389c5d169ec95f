"""BLEU-4, METEOR, ROUGE-L and CIDEr, as pycocoevalcap computes them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test

from vidlex.core.errors import VidlexError
from vidlex.metrics.cider import CiderD
from vidlex.metrics.java import meteor_statistics, ptb_tokenize
from vidlex.metrics.measure import Measure, mean_measure, ratio
from vidlex.metrics.rouge import rouge_l
from vidlex.text.language import Language, language_of
from vidlex.text.tokens import plain

METRICS = ("BLEU-4", "METEOR", "ROUGE-L", "CIDEr")
_TOKENS = {
    Language.ENGLISH: "PTB tokens",
    Language.SPACED: "scored by words in any script",
    Language.UNSPACED: "scored by characters",
}


def signature(language: Language = Language.ENGLISH) -> str:
    """What `coco_measures` does with references in this language."""
    return f"pycocoevalcap 1.2, {_TOKENS[language]}, {scorers(language)}"


def scorers(language: Language) -> str:
    """The part of a signature that clips and paragraphs share."""
    meteor = "METEOR 1.5" if language == Language.ENGLISH else "no METEOR (not English)"
    return f"{meteor}, CIDEr-D with frequencies from the scored references, all times 100"


def coco_measures(
    systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
) -> list[dict[str, Measure]]:
    """Measure several systems, each a caption a clip. What they have in common is scored once.

    The references decide the language. The PTB tokenizer and METEOR serve only English: the first
    drops some scripts' letters, and the second knows only English stems and synonyms.
    """
    english = language_of(chain.from_iterable(references)) == Language.ENGLISH
    texts = [text for group in (*systems, *references) for text in group]
    tokens = ptb_tokenize(texts) if english else {text: plain(text) for text in texts}
    truths = [[tokens[text] for text in group] for group in references]
    outputs = [[tokens[text] for text in system] for system in systems]
    return token_measures(outputs, truths, with_meteor=english)


def token_measures(
    outputs: list[list[str]], truths: list[list[str]], with_meteor: bool = True
) -> list[dict[str, Measure]]:
    """The same for texts that are tokens joined by single spaces."""
    if len(truths) < 2:
        raise VidlexError(
            "Scoring needs at least 2 clips: CIDEr takes its weights from the references of all "
            "clips, and is 0 for one clip however good the caption."
        )
    place: dict[tuple[int, str], int] = {}
    rows = [[place.setdefault(pair, len(place)) for pair in enumerate(out)] for out in outputs]
    pairs = [(text, truths[clip]) for clip, text in place]

    with ThreadPoolExecutor(1) as pool:  # Java works while Python does
        meteor = pool.submit(meteor_statistics, pairs) if with_meteor else None
        cooked = [cook_refs(group) for group in truths]
        bleu = np.array([_bleu_counts(text, cooked[clip]) for clip, text in place])
        words = [[text.split(" ") for text in group] for group in truths]
        rouge = np.array([rouge_l(text, words[clip]) for clip, text in place])
        cider = CiderD([[text.split() for text in group] for group in truths])
        ciders = [cider([text.split() for text in output]) for output in outputs]
    measured = []
    for row, scores in zip(rows, ciders, strict=True):
        measures = {"BLEU-4": Measure(bleu[row], bleu_score)}
        if meteor:
            measures["METEOR"] = Measure(meteor.result()[row], meteor_score)
        measures["ROUGE-L"] = mean_measure(rouge[row])
        measures["CIDEr"] = mean_measure(scores)
        measured.append(measures)
    return measured


def _bleu_counts(text: str, references: object) -> list[int]:
    counts = cook_test(text, references, eff="closest")
    return [*counts["correct"], *counts["guess"], counts["testlen"], counts["reflen"]]


def bleu_score(sums: np.ndarray) -> np.ndarray:
    """With pycocoevalcap's own guards against dividing by zero."""
    precisions = (sums[..., :4] + 1e-15) / (sums[..., 4:8] + 1e-9)
    shortfall = (sums[..., 9] + 1e-9) / (sums[..., 8] + 1e-15)
    score: np.ndarray = 100 * precisions.prod(-1) ** 0.25 * np.exp(np.minimum(1 - shortfall, 0))
    return score


def meteor_score(sums: np.ndarray) -> np.ndarray:
    """METEOR 1.5 with its English ranking parameters. Pairs of counts are candidate, reference."""
    alpha, beta, gamma, delta = 0.85, 0.2, 0.6, 0.75
    stage_weights = np.array([1.0, 0.6, 0.8, 0.6])  # exact, stem, synonym, paraphrase
    lengths, function_words = sums[..., 0:2], sums[..., 2:4]
    stages = sums[..., 4:20].reshape(*sums.shape[:-1], 4, 4)  # content pair, then function pair
    matched = stage_weights @ (delta * stages[..., :2] + (1 - delta) * stages[..., 2:])
    possible = delta * (lengths - function_words) + (1 - delta) * function_words
    precision, recall = np.moveaxis(ratio(matched, possible, 0.0), -1, 0)
    mean = ratio(precision * recall, alpha * precision + (1 - alpha) * recall, 0.0)
    fragmentation = ratio(sums[..., 20], sums[..., 21:23].mean(-1), 0.0)
    score: np.ndarray = 100 * mean * (1 - gamma * fragmentation**beta)
    return score
