"""Extraction: one decoding pass for all streams, and a cache that a kill does not empty."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from vidlex.core.cache import Cache
from vidlex.core.corpus import Corpus, Finding, Span, Video
from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint
from vidlex.core.progress import progress
from vidlex.video.decode import UnreadableVideo
from vidlex.video.extractor import kind_of
from vidlex.video.identity import Identity, features_key, identity, model_of
from vidlex.video.imported import ImportedFeatures
from vidlex.video.rows import Extractor, Rows
from vidlex.video.sampling import extract_rows
from vidlex.video.store import write_store
from vidlex.video.stream import Stream

VIDEOS_AT_ONCE = 256  # read from the cache

type Recipes = Mapping[str, dict[str, Any]]


class Extractors:
    """The extractors of some streams, each loaded when it is first needed."""

    def __init__(self, recipes: Recipes, widths: Mapping[str, int] | None = None) -> None:
        self.recipes, self._widths = recipes, widths or {}  # those that a trained model expects
        self._loaded: dict[str, Extractor] = {}

    @cached_property
    def identities(self) -> dict[str, Identity]:
        return {name: identity(recipe) for name, recipe in self.recipes.items()}

    def caches(self, folder: Path) -> dict[str, Cache]:
        """Each stream's cache. Other settings, code, weights or precision get another file."""
        return {
            name: Cache(folder / f"{features_key(recipe, self.identities[name])}.sqlite")
            for name, recipe in self.recipes.items()
        }

    def __call__(
        self, path: Path, streams: Sequence[str], spans: Sequence[Span] = (None,)
    ) -> dict[str, Rows]:
        """Each stream's rows for all the spans of one video, in time order."""
        chosen = {
            name: (partial(self.apply, name), self.recipes[name]["frames"]) for name in streams
        }
        found = extract_rows(path, chosen, spans)
        for name, rows in found.items():
            if not np.isfinite(rows["features"]).all():
                raise VidlexError(f"{path}: the {name} features are not finite.")
            self.require_width(name, rows)
        return found

    def require_width(self, stream: str, rows: Rows) -> None:
        width = rows["features"].shape[1]
        if width != self._widths.get(stream, width):
            raise VidlexError(
                f"The model expects {stream} features {self._widths[stream]} wide, and its "
                f"extractor gives {width}: it was trained on a file from another one."
            )

    def apply(self, stream: str, source: Any) -> Rows:
        """One extractor's rows for a clip's pixels or, if it reads those, a video's captions."""
        if stream not in self._loaded:
            recipe = self.recipes[stream]
            module = import_module(kind_of(recipe["extractor"]).module)
            model = model_of(recipe)
            self._loaded[stream] = module.load(*model) if model else module.load()
        return self._loaded[stream](source)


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
        and not stream.kind.reads_captions
    }


class Extraction:
    """Fills the cache for a corpus, then writes the feature stores from it."""

    def __init__(self, streams: Mapping[str, Stream], folder: Path, cache: Path) -> None:
        self.folder, self._streams = folder, streams
        self.recipes = {name: stream.recipe() for name, stream in streams.items()}
        self.imported = imported_features(streams, folder)
        self._extractors = Extractors(self.recipes)
        self._caches = self._extractors.caches(cache)

    def _key(self, stream: str, video: Video) -> str:
        """Named by content, so a renamed video is not computed again and a replaced one is."""
        if self._streams[stream].kind.reads_captions:
            return fingerprint(_captions(video))
        return fingerprint(video.digest, _spans(video))

    def missing(self, video: Video) -> list[str]:
        return [
            name
            for name, cache in self._caches.items()
            if video.id not in self.imported.get(name, ()) and self._key(name, video) not in cache
        ]

    def compute(self, corpus: Corpus) -> Corpus:
        """Compute what is missing. Returns the corpus without videos that fail to decode."""
        failed = {}
        for video in progress([v for v in corpus.videos if self.missing(v)], "Extracting", "video"):
            try:
                computed = self._compute(video)
            except UnreadableVideo as error:
                failed[video.id] = Finding(
                    "unreadable video", video.file or "", "left out", error.reason
                )
                continue
            for name, rows in computed.items():
                self._caches[name].write({self._key(name, video): rows})
        videos = [video for video in corpus.videos if video.id not in failed]
        return replace(corpus, videos=videos, findings=[*corpus.findings, *failed.values()])

    def _compute(self, video: Video) -> dict[str, Rows]:
        computed, from_frames = {}, []
        for name in self.missing(video):
            if self._streams[name].kind.reads_captions:
                computed[name] = self._extractors.apply(name, _captions(video))
            else:
                from_frames.append(name)
        if from_frames:
            path = self.folder / (video.file or "")
            computed |= self._extractors(path, from_frames, _spans(video))
        return computed

    def write(self, corpus: Corpus, folder: Path) -> None:
        for name, recipe in self.recipes.items():
            source = self.imported[name].path.name if name in self.imported else None
            made = recipe | {"identity": self._extractors.identities[name], "imported": source}
            write_store(folder / name, made, self._rows(name, corpus))

    def _rows(self, stream: str, corpus: Corpus) -> Iterator[tuple[str, Rows]]:
        for videos in batched(corpus.videos, VIDEOS_AT_ONCE):
            keys = [self._key(stream, video) for video in videos]
            cached = self._caches[stream].read(keys)
            for video, key in zip(videos, keys, strict=True):
                if video.id in self.imported.get(stream, ()):
                    features = self.imported[stream][video.id]
                    position = (np.arange(len(features)) + 0.5) / len(features)
                    yield video.id, {"features": features, "position": position}
                else:
                    yield video.id, cached[key]


def _spans(video: Video) -> list[Span]:
    return list(dict.fromkeys(event.span for event in video.events))


def _captions(video: Video) -> list[list[str]]:
    return [event.captions for event in video.events]
