"""`vidlex score` and `vidlex compare`: the study's metrics for anybody's captions."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError, some
from vidlex.data.documents import reading
from vidlex.data.paragraphs import read_predicted, read_reference
from vidlex.data.records import read_records
from vidlex.metrics.bootstrap import bootstrap
from vidlex.metrics.coco import coco_measures
from vidlex.metrics.java import require_java
from vidlex.metrics.longtail import DISTINCT, LongTail, distinct_words
from vidlex.metrics.measure import Measure
from vidlex.metrics.paragraphs import paragraph_measures
from vidlex.text.frequency import FrequencyConfig, build_vocabulary
from vidlex.text.paragraphs import NORMALISATIONS, normalise
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import TextConfig

type File = str | Path


def score(
    predictions: File,
    *references: File,
    subset: bool = False,
    train: Sequence[File] | None = None,
    paragraph: bool = False,
    normalisation: str | None = None,
) -> dict[str, float]:
    """BLEU-4, METEOR, ROUGE-L and CIDEr, times 100.

    A clip without a prediction is an error, unless `subset` is set. Files of training captions in
    `train` add the long-tail metrics; one that is undefined for these captions is left out.
    `paragraph` scores each video's sentences as one text and adds Div@2 and R@4; its
    `normalisation` is `letters`, unless `punctuation` is asked for.
    """
    protocol = _protocol(paragraph, normalisation, train)
    [captions], [measures] = _measure([predictions], references, subset, train, protocol)
    scores = {name: m.value for name, m in measures.items() if not math.isnan(m.value)}
    return scores | {DISTINCT: distinct_words(captions)} if train else scores


def compare(
    a: File,
    b: File,
    *references: File,
    subset: bool = False,
    train: Sequence[File] | None = None,
    paragraph: bool = False,
    normalisation: str | None = None,
) -> dict[str, dict[str, Any]]:
    """For each metric: both scores, the `difference` B − A, its 95% `interval` and `p`."""
    protocol = _protocol(paragraph, normalisation, train)
    _, (first, second) = _measure([a, b], references, subset, train, protocol)
    estimates = {name: bootstrap([second[name]], [first[name]]) for name in first}
    return {
        name: {
            "a": first[name].value,
            "b": second[name].value,
            "difference": estimate.value,
            "interval": [estimate.low, estimate.high],
            "p": estimate.p,
        }
        for name, estimate in estimates.items()
        if not math.isnan(estimate.value)
    }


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
) -> tuple[list[list[Any]], list[dict[str, Measure]]]:
    require_java()
    truths = _read_references(references, protocol)
    outputs = []
    for path in map(Path, systems):
        outputs.append(_read_paragraphs(path, truths) if protocol else _read_captions(path))
        _require_pairs(path, outputs[-1], truths, subset)
    if unpaired := outputs[0].keys() ^ outputs[-1].keys():
        raise VidlexError(f"Only one of {some(systems)} has {some(sorted(unpaired))}.")
    clips = sorted(outputs[0])
    captions = [[output[clip] for clip in clips] for output in outputs]
    groups = [truths[clip] for clip in clips]
    if protocol:
        return captions, paragraph_measures(captions, groups, protocol)
    long_tail = _long_tail(train, groups) if train else None
    measures = coco_measures(captions, groups)
    if long_tail:
        measures = [m | long_tail(texts) for m, texts in zip(measures, captions, strict=True)]
    return captions, measures


def _read_references(paths: Sequence[File], protocol: str | None) -> dict[str, list[str]]:
    if not paths:
        raise VidlexError("Give at least one file of references.")
    truths: dict[str, list[str]] = defaultdict(list)
    for path in dict.fromkeys(map(Path, paths)):
        if protocol:
            for video, texts in read_reference(path).items():
                truths[video] += [text for text in texts if normalise(text, protocol)]
        else:
            for record in read_records(path):
                truths[record.video].extend([record.caption] if record.caption.strip() else [])
    if empty := [clip for clip, texts in truths.items() if not texts]:
        letters = " of the letters a to z" * (protocol == "letters")
        raise VidlexError(f"{some(paths)}: every reference is empty{letters} for {some(empty)}.")
    return truths


def _read_captions(path: Path) -> dict[str, Any]:
    captions: dict[str, str] = {}
    for record in read_records(path):
        if record.video in captions:
            raise VidlexError(f"{path}, {record.where}: a second prediction for {record.video}.")
        captions[record.video] = record.caption
    return captions


def _read_paragraphs(path: Path, truths: Mapping[str, object]) -> dict[str, Any]:
    """ActivityNet's ids are written both with and without `v_`."""
    spellings = {video.removeprefix("v_"): video for video in truths}
    paragraphs: dict[str, list[str]] = {}
    for name, sentences in read_predicted(path).items():
        video = name if name in truths else spellings.get(name.removeprefix("v_"), name)
        if paragraphs.setdefault(video, sentences) is not sentences:
            raise VidlexError(f"{path}: a second prediction for {video}.")
    return paragraphs


def _require_pairs(
    path: Path, found: Mapping[str, object], truths: Mapping[str, object], subset: bool
) -> None:
    if unknown := [clip for clip in found if clip not in truths]:
        raise VidlexError(
            f"{path}: no references for {some(unknown)}. The references have {some(truths, 3)}."
        )
    if not subset and (missing := [clip for clip in truths if clip not in found]):
        raise VidlexError(
            f"{path}: no prediction for {some(missing)}. To score only the rest, give --subset."
        )


def _long_tail(paths: Sequence[File], references: Sequence[Sequence[str]]) -> LongTail:
    videos = defaultdict(list)
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        for record in read_records(path):
            with reading(path, record.where):
                if record.split() in (None, "train") and record.caption.strip():
                    videos[record.video].append(record.caption)
    if not videos:
        raise VidlexError(f"{some(paths)}: no training captions.")
    tokens = [[tokenize(text) for text in texts] for texts in videos.values()]
    classes = build_vocabulary(tokens, TextConfig(), FrequencyConfig()).classes["ratio"]
    return LongTail(references, classes, (text for texts in videos.values() for text in texts))
