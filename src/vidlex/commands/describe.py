"""`vidlex describe`: a trained paragraph model, applied to one video file."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from vidlex.commands.runs import extractors_of, open_run
from vidlex.core.errors import VidlexError
from vidlex.core.files import write_text
from vidlex.core.tasks import PARAGRAPHS
from vidlex.data.events import read_events
from vidlex.models.registry import find_method
from vidlex.video.decode import VideoFile
from vidlex.video.shots import shots
from vidlex.video.store import span_rows

MAX_EVENTS = 5000


def describe(
    video: str | Path,
    *,
    model: str | Path,
    events: str | Path | None = None,
    subtitles: str | Path | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """`{"timestamp": [start, end], "sentence": text}` for each event, by start time.

    Without a file of `events`, each shot is one. `subtitles` is a WebVTT file to write. If it
    exists, it is replaced only with `overwrite`.
    """
    video = Path(video)
    if subtitles:
        _require_writable(Path(subtitles), events, overwrite)
    run = open_run(Path(model), PARAGRAPHS)
    extractors = extractors_of(run)
    with VideoFile(video) as file:
        duration = file.duration
    spans = read_events(Path(events), video, duration) if events else shots(video)
    if len(spans) > MAX_EVENTS:
        raise VidlexError(
            f"{events or video} has {len(spans):,} events; the limit is {MAX_EVENTS:,}."
        )
    spans.sort(key=lambda span: span[0])

    inside = [(start, min(end, duration)) for start, end in spans]
    streams = extractors(video, list(run.recipes), list(dict.fromkeys(inside)))
    seen = []
    for span in inside:
        parts = {
            n: span_rows(r["position"], span, duration, run.recipes[n]) for n, r in streams.items()
        }
        rows = {n: {column: v[parts[n]] for column, v in streams[n].items()} for n in streams}
        seen.append(rows)
    sentences = find_method(run.method).describe(run.model, seen, run.beam)
    results = [{"timestamp": list(s), "sentence": t} for s, t in zip(spans, sentences, strict=True)]
    if subtitles:
        _require_writable(Path(subtitles), events, overwrite)  # it may have appeared meanwhile
        try:
            write_text(Path(subtitles), webvtt(results))
        except OSError as error:
            raise VidlexError(f"Cannot write {subtitles}: {error.strerror}") from None
    return results


def _require_writable(subtitles: Path, events: str | Path | None, overwrite: bool) -> None:
    if subtitles.suffix.lower() != ".vtt":  # so that no video is overwritten
        raise VidlexError(f"{subtitles}: the name of a WebVTT file must end in .vtt.")
    if events and subtitles.resolve() == Path(events).resolve():
        raise VidlexError(f"{subtitles} holds the events; write the subtitles to another file.")
    if subtitles.exists(follow_symlinks=False) and not overwrite:
        raise VidlexError(f"{subtitles} exists. Choose another name, or give --overwrite.")


def webvtt(events: Sequence[dict[str, Any]]) -> str:
    cues = []
    for event in events:
        start, end = (round(1000 * seconds) for seconds in event["timestamp"])
        times = f"{_clock(start)} --> {_clock(max(end, start + 1))}"  # a cue cannot be empty
        cues.append(f"\n{times}\n{escape(event['sentence'], quote=False)}\n")
    return "WEBVTT\n" + "".join(cues)


def _clock(ms: int) -> str:
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
