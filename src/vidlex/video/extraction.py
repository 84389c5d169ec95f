"""Extraction: one decoding pass for all streams, and a cache that a kill does not empty."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from vidlex.core.corpus import Corpus, Finding, Span, Video
from vidlex.core.errors import VidlexError
from vidlex.core.files import atomic, file_digest, fingerprint
from vidlex.core.progress import progress
from vidlex.video.decode import UnreadableVideo, VideoFile
from vidlex.video.extractor import Extractor, load_extractor
from vidlex.video.imported import ImportedFeatures
from vidlex.video.store import Rows, write_store
from vidlex.video.stream import Stream

# Part of every cache key. Raise it when a change to decoding or to an extractor alters features.
REVISION = 1

type Recipes = Mapping[str, dict[str, Any]]


class Extractors:
    """The extractors of some streams, each loaded when it is first needed."""

    def __init__(self, recipes: Recipes, widths: Mapping[str, int] | None = None) -> None:
        self.recipes, self._widths = recipes, widths or {}  # those that a trained model expects
        self._loaded: dict[str, Extractor] = {}

    def __call__(
        self, path: Path, streams: Sequence[str], spans: Sequence[Span] = (None,)
    ) -> dict[str, Rows]:
        """Each stream's rows for all the spans of one video, in time order."""
        jobs = [(name, span) for name in streams for span in spans]
        parts: dict[str, list[Rows]] = {name: [] for name in streams}
        with VideoFile(path) as file:
            groups = [file.pick(self.recipes[name]["frames"], span) for name, span in jobs]
            for place, frames in file.read(groups):
                name = jobs[place][0]
                if name not in self._loaded:
                    self._loaded[name] = load_extractor(self.recipes[name])
                rows = self._loaded[name](frames.pixels)
                times = frames.times[rows.pop("frame", slice(None))]
                rows["features"] = rows["features"].astype(np.float16)
                if not np.isfinite(rows["features"]).all():
                    raise VidlexError(f"{path}: the {name} features are not finite.")
                if (width := rows["features"].shape[1]) != self._widths.get(name, width):
                    raise VidlexError(
                        f"The model expects {name} features {self._widths[name]} wide, and its "
                        f"extractor gives {width}: it was trained on a file from another one."
                    )
                parts[name].append(rows | {"position": times / file.duration})
        return {name: _in_time_order(rows) for name, rows in parts.items()}


def _in_time_order(parts: list[Rows]) -> Rows:
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    order = np.argsort(rows["position"], kind="stable")
    return {name: values[order] for name, values in rows.items()}


def imported_features(streams: Mapping[str, Stream], folder: Path) -> dict[str, ImportedFeatures]:
    """The streams' files of features. One that is absent is no error if it can be computed."""
    return {
        name: ImportedFeatures(folder / stream.file)
        for name, stream in streams.items()
        if stream.file and not (stream.extractor and not (folder / stream.file).exists())
    }


def lacking(
    corpus: Corpus, streams: Mapping[str, Stream], imported: Mapping[str, ImportedFeatures]
) -> dict[str, str]:
    """The videos for which some stream can be neither read nor computed, with the reason."""
    return {
        video.id: "no video file" if stream.extractor else f"not in {stream.file}"
        for name, stream in streams.items()
        for video in corpus.videos
        if video.id not in imported.get(name, ())
        and not (stream.extractor and video.file)
        and stream.extractor != "text"
    }


class Extraction:
    """Fills the cache for a corpus, then writes the feature stores from it."""

    def __init__(self, streams: Mapping[str, Stream], folder: Path, cache: Path) -> None:
        self.folder = folder
        self.recipes = {name: stream.recipe() for name, stream in streams.items()}
        self.imported = imported_features(streams, folder)
        self._caches = {name: cache / recipe_key(recipe) for name, recipe in self.recipes.items()}

    def _entry(self, stream: str, video: Video) -> Path:
        """Named by content, so a renamed video is not computed again and a replaced one is."""
        if self.recipes[stream]["extractor"] == "text":
            key = fingerprint([event.captions for event in video.events], _spans(video))
        else:
            key = fingerprint(video.digest, _spans(video))
        return self._caches[stream] / f"{key}.safetensors"

    def missing(self, video: Video) -> list[str]:
        return [
            name
            for name in self.recipes
            if video.id not in self.imported.get(name, ()) and not self._entry(name, video).exists()
        ]

    def compute(self, corpus: Corpus) -> Corpus:
        """Compute what is missing. Returns the corpus without videos that fail to decode."""
        extractors = Extractors(self.recipes)
        failed = {}
        for video in progress([v for v in corpus.videos if self.missing(v)], "Extracting", "video"):
            try:
                computed = self._compute(video, extractors)
            except UnreadableVideo as error:
                failed[video.id] = Finding(
                    "unreadable video", video.file or "", "left out", error.reason
                )
                continue
            for name, rows in computed.items():
                with atomic(self._entry(name, video)) as partial:
                    save_file(rows, partial)
        videos = [video for video in corpus.videos if video.id not in failed]
        return replace(corpus, videos=videos, findings=[*corpus.findings, *failed.values()])

    def _compute(self, video: Video, extractors: Extractors) -> dict[str, Rows]:
        names = self.missing(video)
        texts = [name for name in names if self.recipes[name]["extractor"] == "text"]
        computed = {name: _caption_rows(video, self.recipes[name]["model"]) for name in texts}
        if seen := [name for name in names if name not in texts]:
            computed |= extractors(self.folder / (video.file or ""), seen, _spans(video))
        return computed

    def write(self, corpus: Corpus, folder: Path) -> None:
        for name, recipe in self.recipes.items():
            source = self.imported[name].path.name if name in self.imported else None
            made = recipe | {"revision": REVISION, "imported": source}
            write_store(folder / name, made, self._rows(name, corpus))

    def _rows(self, stream: str, corpus: Corpus) -> Iterator[tuple[str, Rows]]:
        for video in corpus.videos:
            if video.id in self.imported.get(stream, ()):
                features = self.imported[stream][video.id]
                position = (np.arange(len(features)) + 0.5) / len(features)
                yield video.id, {"features": features, "position": position}
            else:
                yield video.id, dict(sorted(load_file(self._entry(stream, video)).items()))


def _spans(video: Video) -> list[Span]:
    return list(dict.fromkeys(event.span for event in video.events))


def _caption_rows(video: Video, model: str) -> Rows:
    """One row a caption, in the corpus's order; `event` says whose it is."""
    from vidlex.video.pretrained import embed_text

    texts = [text for event in video.events for text in event.captions]
    events = np.repeat(np.arange(len(video.events)), [len(e.captions) for e in video.events])
    return {"features": embed_text(texts, model).astype(np.float16), "event": events}


def recipe_key(recipe: Mapping[str, Any]) -> str:
    """It covers the content of a model's folder, so new weights under an old name are noticed."""
    model = recipe["model"]
    files = sorted(Path(model).glob("*")) if model and Path(model).is_dir() else []
    weights = [file_digest(file) for file in files if file.suffix in (".safetensors", ".json")]
    return fingerprint(REVISION, recipe, weights)
