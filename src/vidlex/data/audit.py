"""The audit: repair what is safe to repair, leave out the rest, and name all of it."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from vidlex.core.corpus import SPLITS, Corpus, Event, Finding, Video
from vidlex.core.errors import VidlexError
from vidlex.text.tokens import one_line, tokenize
from vidlex.video.copies import Sketched, find_copies, sketch_all
from vidlex.video.imported import AmbiguousKey, ImportedFeatures

ROUNDING = 1e-6  # seconds

type Identity = tuple[str, str]
"""What is shared ("id", "file content", "frames", "features in ...") and its value."""


def audit(corpus: Corpus, folder: Path, imported: Sequence[ImportedFeatures] = ()) -> Corpus:
    """A copy of the corpus with sound captions, segments, files and features, and no leak."""
    findings = list(corpus.findings)
    videos = [replace(video) for video in corpus.videos]
    identities: dict[str, list[Identity]] = {video.id: [("id", video.id)] for video in videos}
    faulty = _check_files(videos, folder, identities, findings)
    for features in imported:
        faulty |= _check_features(features, identities, findings)

    # Leaks are judged before anything is left out: a test video stays a test video even if faulty.
    videos = _without_leaks(videos, identities, findings)
    videos = [video for video in videos if video.id not in faulty]
    for video in videos:
        video.events = _sound_events(video, findings)
        if not video.events:
            findings.append(Finding("video without captions", video.id, "left out"))
    return replace(corpus, videos=[video for video in videos if video.events], findings=findings)


def keep_available(corpus: Corpus, lacking: Mapping[str, str]) -> Corpus:
    """Leave out videos that have captions but nothing to look at; `lacking` says what they lack."""
    findings = [
        Finding("captions without a video", video.id, "left out", lacking[video.id])
        for video in corpus.videos
        if video.id in lacking
    ]
    videos = [video for video in corpus.videos if video.id not in lacking]
    return replace(corpus, videos=videos, findings=corpus.findings + findings)


def _check_files(
    videos: list[Video],
    folder: Path,
    identities: dict[str, list[Identity]],
    findings: list[Finding],
) -> set[str]:
    """Give each video its duration and digest. Returns those whose file cannot be read."""
    readable, unreadable = sketch_all(folder / video.file for video in videos if video.file)
    faulty, sketched = set(), []
    for video in videos:
        if video.file and (reason := unreadable.get(folder / video.file)):
            findings.append(Finding("unreadable video", video.file, "left out", reason))
            faulty.add(video.id)
        elif video.file:
            file = readable[folder / video.file]
            video.duration, video.digest = file.sketch.duration, file.digest
            identities[video.id].append(("file content", file.digest))
            sketched.append((video, file))
    _note_copies(sketched, identities)
    return faulty


def _note_copies(
    sketched: list[tuple[Video, Sketched]], identities: dict[str, list[Identity]]
) -> None:
    """A video that shows the same as one in a later split comes to share an identity with it."""
    for place, split in enumerate(SPLITS):
        ours = [(video, file) for video, file in sketched if video.split == split]
        later = [(video, file) for video, file in sketched if video.split in SPLITS[place + 1 :]]
        ids = {file.path: video.id for video, file in later}
        copies = find_copies([file for _, file in ours], [file for _, file in later])
        for video, file in ours:
            if twin := copies.get(file.path):
                for copy in (video.id, ids[twin.path]):
                    identities[copy].append(("frames", twin.digest))


def _check_features(
    features: ImportedFeatures, identities: dict[str, list[Identity]], findings: list[Finding]
) -> set[str]:
    faults, widths = {}, {}
    for video in identities:
        if video in features:
            try:
                rows = features[video]
            except AmbiguousKey:  # only the user can choose
                raise
            except VidlexError as error:
                faults[video] = str(error)
                continue
            widths[video] = rows.shape[1]
            digest = hashlib.sha256(rows.tobytes()).hexdigest()
            identities[video].append((f"features in {features.path.name}", digest))
    if widths:
        [(usual, _)] = Counter(widths.values()).most_common(1)
        faults |= {
            video: f"{features.path.name}: {video} is {width} wide, and most are {usual}"
            for video, width in widths.items()
            if width != usual
        }
    findings += [Finding("bad features", video, "left out", why) for video, why in faults.items()]
    return set(faults)


def _without_leaks(
    videos: list[Video], identities: dict[str, list[Identity]], findings: list[Finding]
) -> list[Video]:
    """Of copies in several splits, keep those in the last: test before validation before train."""
    last: dict[Identity, Video] = {}
    for video in sorted(videos, key=lambda video: SPLITS.index(video.split)):
        last |= dict.fromkeys(identities[video.id], video)
    kept = []
    for video in videos:
        for identity in identities[video.id]:
            if (twin := last[identity]).split != video.split:
                detail = (
                    f"in {video.split}, with the same {identity[0]} as {twin.id} in {twin.split}"
                )
                findings.append(Finding("leak between splits", video.id, "left out", detail))
                break
        else:
            kept.append(video)
    return kept


def _sound_events(video: Video, findings: list[Finding]) -> list[Event]:
    events = []
    for number, event in enumerate(video.events, 1):
        item = video.id if event.span is None else f"{video.id}, event {number}"
        captions = []
        for text in event.captions:
            if not tokenize(text):
                findings.append(Finding("empty caption", item, "left out"))
                continue
            if text.splitlines() != [text]:
                findings.append(Finding("line break in caption", item, "repaired"))
            captions.append(one_line(text))
        span = event.span and _sound_span(event.span, video.duration, item, findings)
        if captions and (span or event.span is None):
            events.append(Event(captions, span))
    return events


def _sound_span(
    span: tuple[float, float], duration: float | None, item: str, findings: list[Finding]
) -> tuple[float, float] | None:
    detail = f"{span[0]:g} to {span[1]:g} s" + (f" of {duration:g} s" if duration else "")
    start, end = sorted(span)
    inside = max(start, 0.0), min(end, duration or end)
    if inside[0] >= inside[1]:
        kind = "empty segment" if start == end else "segment outside the video"
        findings.append(Finding(kind, item, "left out", detail))
        return None
    if span[0] > span[1]:
        findings.append(Finding("reversed segment", item, "repaired", detail))
    if max(inside[0] - start, end - inside[1]) > ROUNDING:
        findings.append(Finding("overrunning segment", item, "repaired", detail))
    return inside
