"""Pairing a system's predictions with their references."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vidlex.core.corpus import Event
from vidlex.core.errors import VidlexError, some
from vidlex.data.columns.splits import read_splits
from vidlex.data.headings import text_heading
from vidlex.data.names import Videos, could_be_same
from vidlex.data.paragraphs import (
    MAX_PARAGRAPH_CHARACTERS,
    Paragraph,
    are_alternatives,
    hold_whole_paragraphs,
    paragraphs_of,
)
from vidlex.data.records import Record, events_of, read_sheet, records_of
from vidlex.data.rivals import refuse_rivals
from vidlex.data.sheet import Sheet
from vidlex.data.values import MAX_CAPTION_CHARACTERS
from vidlex.text.scripts import is_character
from vidlex.text.tokens import tokenize

SAME_TIME = 0.01  # seconds

_SEGMENT_ID = re.compile(r"(.+)#(\d+)")

type ByVideo = dict[str, list[Record]]


class Clip(NamedTuple):
    """What is scored, named as the references name it."""

    video: str
    segment: int = 0  # counted from 1; 0 is the whole video

    def __str__(self) -> str:
        return f"{self.video}#{self.segment}" if self.segment else self.video


class Pair(NamedTuple):
    prediction: Paragraph  # a clip's is one sentence
    references: list[str]


@dataclass
class _References:
    """One file's references."""

    sheet: Sheet
    records: list[Record]
    predicted: ByVideo = field(default_factory=dict)  # by the name that the predictions use


def pair(path: Path, files: Sequence[Path], paragraph: bool, subset: bool) -> dict[Clip, Pair]:
    """Each clip's prediction and references or, with `paragraph`, each video's."""
    limit = MAX_PARAGRAPH_CHARACTERS if paragraph else MAX_CAPTION_CHARACTERS
    sheet = read_sheet(path, "prediction")
    predictions = records_of(sheet, "prediction", limit=limit)
    references = _read_references(files, predictions, limit)
    by_video = _by_video(predictions, references)
    known = Videos(by_video)
    for file in references:
        matched = known.match((record.video for record in file.records), file.sheet.path)
        for record in file.records:
            if record.video in matched:
                file.predicted.setdefault(matched[record.video], []).append(record)

    refuse_rivals(sheet, [file.sheet for file in references], _suspects(references, paragraph))
    _require_references(path, by_video, references)
    if not subset:
        _require_predictions(path, references)
    if paragraph:
        pairs = _pair_paragraphs(path, by_video, references)
    else:
        pairs = {}
        for video, records in by_video.items():
            pairs |= _pair_clips(path, video, records, references, subset)
    if empty := [clip for clip, found in pairs.items() if not found.references]:
        raise VidlexError(f"{some(files)}: every reference is empty for {some(empty)}.")
    return pairs


def _has_words(text: str) -> bool:
    """As in the audit, a caption without any is no reference."""
    return text[:1].isalnum() or bool(tokenize(text))


def _read_references(
    files: Sequence[Path], predictions: list[Record], limit: int
) -> list[_References]:
    if not files:
        raise VidlexError("Give at least one file of references.")
    names = [record.video for record in predictions]
    known = Videos(names + [match[1] for name in names if (match := _SEGMENT_ID.fullmatch(name))])
    in_characters = sum(any(map(is_character, record.caption[:20])) for record in predictions)
    language = "Chinese" if 2 * in_characters > len(predictions) else "English"  # for VATEX
    sheets = map(read_sheet, {file.resolve(): file for file in files}.values())
    return [
        _References(sheet, records_of(sheet, known=known, language=language, limit=limit))
        for sheet in sheets
    ]


def _by_video(predictions: list[Record], references: list[_References]) -> ByVideo:
    """`a#2` is a segment of `a`, unless the references themselves have a video of that name."""
    records = [record for file in references for record in file.records]
    literal = Videos(record.video for record in records if "#" in record.video)
    by_video = defaultdict(list)
    for record in predictions:
        match = _SEGMENT_ID.fullmatch(record.video)
        is_segment = match and not literal.closest(record.video)
        by_video[match[1] if match and is_segment else record.video].append(record)
    return by_video


def _segment_number(record: Record, video: str) -> int | None:
    return None if record.video == video else int(record.video.rpartition("#")[2])


def _suspects(references: list[_References], paragraph: bool) -> list[Sheet]:
    """The files that could be a system's output: one text a clip, for clips that others have."""
    suspects = []
    for file in references:
        others = [other for other in references if other is not file]
        if not any(file.predicted.keys() & other.predicted.keys() for other in others):
            continue
        events = (event for group in file.predicted.values() for event in events_of(group))
        if paragraph:
            one_each = not hold_whole_paragraphs(file.predicted)
            one_each = one_each and all(len(e.captions) == 1 for e in events if e.span)
        else:
            one_each = all(len(event.captions) == 1 for event in events)
        if one_each:
            suspects.append(file.sheet)
    return suspects


def _require_references(path: Path, by_video: ByVideo, references: list[_References]) -> None:
    found = {video for file in references for video in file.predicted}
    unknown = [video for video in by_video if video not in found]
    if not unknown:
        return
    if twin := next((video for video in found if could_be_same(video, unknown[0])), None):
        where = by_video[unknown[0]][0].where
        raise VidlexError(f"{path}, {where}: a second prediction for {twin}.")
    names = dict.fromkeys(record.video for file in references for record in file.records)
    raise VidlexError(
        f"{path}: no references for {some(unknown)}. The references have {some(names, 3)}."
    )


def _require_predictions(path: Path, references: list[_References]) -> None:
    """Every video needs one, or every video of its split if the references give splits."""
    for file in references:
        matched = {record.video for group in file.predicted.values() for record in group}
        missing = [
            record
            for record in file.records
            if record.video not in matched and _has_words(record.caption)
        ]
        if not missing:
            continue
        split_of = _splits_by_place(file.sheet)
        scored = {split_of.get(r.where) for group in file.predicted.values() for r in group}
        if len(scored) == 1 and None not in scored:
            missing = [
                record for record in missing if split_of.get(record.where) in {*scored, None}
            ]
        if missing:
            raise _no_prediction(path, [record.video for record in missing])


def _splits_by_place(sheet: Sheet) -> dict[str, str | None]:
    try:
        splits = read_splits(sheet)
    except VidlexError:  # scoring needs no splits, so unclear ones excuse no missing prediction
        return {}
    return {where: split for (where, _), split in zip(sheet.rows, splits, strict=True)}


def _no_prediction(path: Path, clips: Sequence[object]) -> VidlexError:
    return VidlexError(
        f"{path}: no prediction for {some(dict.fromkeys(clips))}. "
        "To score only the rest, give --subset."
    )


def _reference_name(video: str, references: list[_References]) -> str:
    return next(file.predicted[video][0].video for file in references if video in file.predicted)


def _pair_clips(
    path: Path, video: str, predictions: list[Record], references: list[_References], subset: bool
) -> dict[Clip, Pair]:
    name = _reference_name(video, references)
    events = _scored_events(video, references)
    if not events:
        return {Clip(name): Pair([predictions[0].caption], [])}
    clips = [Clip(name, number if event.span else 0) for number, event in enumerate(events, 1)]
    free = dict(zip(clips, events, strict=True))
    pairs = {}
    for record in predictions:
        where = f"{path}, {record.where}"
        fitting = _fitting_clips(record, video, clips, events, where)
        clip = next((clip for clip in fitting if clip in free), None)
        if clip is None:
            raise VidlexError(f"{where}: a second prediction for {record.video}.")
        pairs[clip] = Pair([record.caption], free.pop(clip).captions)
    if free and not subset:
        raise _no_prediction(path, list(free))
    if _may_be_renumbered(predictions, video, events):
        raise VidlexError(
            f"{path}: {video} has {len(predictions)} numbered segments, and {len(events)} in the "
            "references. If `vidlex check` finds one outside the video, remove its rows."
        )
    return pairs


def _may_be_renumbered(predictions: list[Record], video: str, events: list[Event]) -> bool:
    """Whether a study may have left out a segment past the video's end, and shifted later ones."""
    count = len(predictions)
    numbers = {_segment_number(record, video) for record in predictions if not record.span}
    starts = [event.start for event in events]
    is_prefix = count < len(events) and numbers == set(range(1, count + 1))
    return is_prefix and max(starts[:count]) > min(starts[count:])


def _scored_events(video: str, references: list[_References]) -> list[Event]:
    """The video's events, less those that a study's audit leaves out before it numbers them."""
    merged: dict[tuple[object, int], Event] = {}
    for file in references:
        seen: dict[object, int] = defaultdict(int)
        for event in events_of(file.predicted.get(video, [])):
            seen[event.span] += 1
            same = merged.setdefault((event.span, seen[event.span]), Event([], event.span))
            same.captions += filter(_has_words, event.captions)
    return [e for e in merged.values() if e.captions and not (e.span and e.span[0] == e.span[1])]


def _fitting_clips(
    record: Record, video: str, clips: list[Clip], events: list[Event], where: str
) -> list[Clip]:
    number = _segment_number(record, video)
    if record.span and any(event.span for event in events):
        fitting = [
            clip
            for clip, event in zip(clips, events, strict=True)
            if event.span and _same_times(event.span, record.span)
        ]
        if not fitting:
            start, end = record.span
            raise VidlexError(f"{where}: no references for {video} from {start:g} to {end:g} s.")
        return fitting
    if number is not None:
        if not 1 <= number <= len(clips) or not clips[number - 1].segment:
            raise VidlexError(f"{where}: no references for {record.video}, only for {some(clips)}.")
        return [clips[number - 1]]
    if whole := [clip for clip in clips if len(clips) == 1 or not clip.segment]:
        return whole
    raise VidlexError(
        f"{where}: the references divide {video} into {some(clips)}. Name the segment in that way "
        "or by its start and end, or score the whole video with --paragraph."
    )


def _same_times(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return all(abs(a - b) <= SAME_TIME for a, b in zip(first, second, strict=True))


def _pair_paragraphs(
    path: Path, by_video: ByVideo, references: list[_References]
) -> dict[Clip, Pair]:
    predicted = {}
    several = hold_whole_paragraphs(by_video)
    for video, records in by_video.items():
        records = _in_order_of_segments(video, records, references)
        first, *more = paragraphs_of(records, alternatives=several)
        if more:
            raise VidlexError(
                f"{path}, {records[-1].where}: a second prediction for {video}. If its texts make "
                "one paragraph, join them, or give each its own start and end."
            )
        predicted[video] = first

    texts: dict[str, list[str]] = defaultdict(list)
    for file in references:
        alternatives = _called_alternatives(file.sheet) or are_alternatives(
            file.sheet.path, file.predicted, predicted
        )
        for video, records in file.predicted.items():
            sound = [record for record in records if _has_words(record.caption)]
            texts[video] += map(" ".join, paragraphs_of(sound, alternatives))
    return {
        Clip(_reference_name(video, references)): Pair(sentences, texts[video])
        for video, sentences in predicted.items()
    }


def _called_alternatives(sheet: Sheet) -> bool:
    """Whether a heading says that each text stands alone, as `references` and `paragraph` do."""
    families = [heading.family for name in sheet.headings if (heading := text_heading(name))]
    return any(family in (("reference",), ("ref",), ("paragraph",)) for family in families)


def _in_order_of_segments(
    video: str, records: list[Record], references: list[_References]
) -> list[Record]:
    """Give `a#2` the times of that segment, so that a clip captioner's output is a paragraph."""
    if all(record.video == video for record in records):
        return records
    events = dict(enumerate(_scored_events(video, references), 1))
    timed = []
    for record in records:
        event = events.get(_segment_number(record, video) or 0)
        span = record.span or (event.span if event else None)
        timed.append(record._replace(span=span, own_event=True))
    return timed
