"""`vidlex score` and `vidlex compare`: the study's metrics for anybody's captions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vidlex.core.errors import VidlexError, some
from vidlex.data.names import Videos
from vidlex.data.pairing import Clip, pair
from vidlex.data.records import read_sheet, records_of
from vidlex.metrics import coco, paragraphs
from vidlex.metrics.bootstrap import MIN_VIDEOS, bootstrap
from vidlex.metrics.java import require_java
from vidlex.metrics.longtail import DISTINCT, LongTail, distinct_words
from vidlex.metrics.measure import Measure
from vidlex.text.frequency import FrequencyConfig, build_vocabulary
from vidlex.text.language import Language, language_of
from vidlex.text.paragraphs import NORMALISATIONS, normalise
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import TextConfig

type File = str | Path


class Results[Value](dict[str, Value]):
    """A value for each metric, and the `signature` that says how they were computed."""

    signature = ""


class _Measured(NamedTuple):
    clips: list[Clip]
    captions: list[list[str]]  # of each system
    measures: list[dict[str, Measure]]  # of each system
    signature: str


def score(
    predictions: File,
    *references: File,
    subset: bool = False,
    train: Sequence[File] | None = None,
    paragraph: bool = False,
    normalisation: str | None = None,
) -> Results[float]:
    """BLEU-4, METEOR (in English only), ROUGE-L and CIDEr, times 100.

    A clip without a prediction is an error, unless `subset` is set. Files of training captions in
    `train` add the long-tail metrics; one that is undefined for these captions is left out.
    `paragraph` scores each video's sentences as one text and adds Div@2 and R@4; its
    `normalisation` is `letters`, unless `punctuation` is asked for.
    """
    protocol = _protocol(paragraph, normalisation, train)
    measured = _measure([predictions], references, subset, train, protocol)
    values = {name: measure.value for name, measure in measured.measures[0].items()}
    scores = Results({name: value for name, value in values.items() if not math.isnan(value)})
    if train:
        scores[DISTINCT] = distinct_words(measured.captions[0])
    scores.signature = measured.signature
    return scores


def compare(
    a: File,
    b: File,
    *references: File,
    subset: bool = False,
    train: Sequence[File] | None = None,
    paragraph: bool = False,
    normalisation: str | None = None,
) -> Results[dict[str, Any]]:
    """For each metric: both scores, the `difference` B − A, its 95% `interval` and `p`.

    The last two are None for fewer than 20 videos, which are too few to tell.
    """
    protocol = _protocol(paragraph, normalisation, train)
    measured = _measure([a, b], references, subset, train, protocol)
    first, second = measured.measures
    names, videos = np.unique([clip.video for clip in measured.clips], return_inverse=True)
    results: Results[dict[str, Any]] = Results()
    for name in first:
        difference = second[name].value - first[name].value
        if math.isnan(difference):
            continue
        results[name] = {"a": first[name].value, "b": second[name].value, "difference": difference}
        if len(names) < MIN_VIDEOS:
            results[name] |= {"interval": None, "p": None}
        else:
            estimate = bootstrap([second[name]], [first[name]], videos)
            results[name] |= {"interval": [estimate.low, estimate.high], "p": estimate.p}
    results.signature = measured.signature
    return results


def _protocol(paragraph: bool, normalisation: str | None, train: object) -> str | None:
    """The paragraphs' normalisation, or None for clips."""
    if normalisation not in (None, *NORMALISATIONS):
        raise VidlexError(
            f"The normalisation {normalisation!r} is neither letters nor punctuation."
        )
    if normalisation and not paragraph:
        raise VidlexError("--normalisation applies only with --paragraph.")
    if paragraph and train:
        raise VidlexError("The long-tail metrics of --train are for clips, not for --paragraph.")
    return normalisation or NORMALISATIONS[0] if paragraph else None


def _measure(
    systems: Sequence[File],
    references: Sequence[File],
    subset: bool,
    train: Sequence[File] | None,
    protocol: str | None,
) -> _Measured:
    files = list(map(Path, references))
    paired = [pair(Path(system), files, bool(protocol), subset) for system in systems]
    if unpaired := paired[0].keys() ^ paired[-1].keys():
        raise VidlexError(f"Only one of {some(systems)} has {some(sorted(unpaired))}.")
    clips = sorted(paired[0])
    sentences = [[pairs[clip].prediction for clip in clips] for pairs in paired]
    captions = [[" ".join(paragraph) for paragraph in system] for system in sentences]
    truths = [paired[0][clip].references for clip in clips]
    language = language_of(chain.from_iterable(truths))
    english = language == Language.ENGLISH
    if english:  # the PTB tokenizer and METEOR serve no other language
        require_java()

    if protocol:
        truths = [[t for t in group if normalise(t, protocol, english=english)] for group in truths]
        if empty := [clip for clip, group in zip(clips, truths, strict=True) if not group]:
            raise VidlexError(f"{some(files)}: no reference has any letters for {some(empty)}.")
        measures = paragraphs.paragraph_measures(sentences, truths, protocol)
        return _Measured(clips, captions, measures, paragraphs.signature(protocol, language))

    long_tail = _long_tail(train, clips, truths, language) if train else None
    measures = coco.coco_measures(captions, truths)
    if long_tail:
        measures = [m | long_tail(texts) for m, texts in zip(measures, captions, strict=True)]
    return _Measured(clips, captions, measures, coco.signature(language))


def _long_tail(
    paths: Sequence[File], clips: list[Clip], truths: list[list[str]], language: Language
) -> LongTail:
    """Built from the training videos in these files. A scored video is never one of them."""
    scored = Videos(clip.video for clip in clips)
    paths = [paths] if isinstance(paths, str | Path) else paths
    spoken = "Chinese" if language == Language.UNSPACED else "English"  # for VATEX
    videos = defaultdict(list)
    for path in map(Path, paths):
        records = records_of(read_sheet(path), known=scored, language=spoken, for_training=True)
        held_out = scored.match((record.video for record in records), path)
        for record in records:
            is_training = record.split in (None, "train") and record.video not in held_out
            if is_training and record.caption.strip():
                videos[record.video].append(record.caption)
    if not videos:
        raise VidlexError(f"{some(paths)}: no training captions, apart from the scored videos'.")
    tokens = [[tokenize(text) for text in texts] for texts in videos.values()]
    classes = build_vocabulary(tokens, TextConfig(), FrequencyConfig()).classes["ratio"]
    return LongTail(truths, classes, chain.from_iterable(videos.values()))
