"""`vidlex check`: the audit, for a folder about which nothing else is known."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from vidlex.core.corpus import Corpus, Finding
from vidlex.core.errors import VidlexError, some
from vidlex.data.audit import audit, keep_available
from vidlex.data.documents import files_in
from vidlex.data.layouts import detect_layout, read_annotations
from vidlex.data.minimum import shortage
from vidlex.data.source import Source
from vidlex.data.splits import split_and_audit
from vidlex.video.imported import ImportedFeatures

SAMPLE = 20  # arrays that show whether a file or folder holds features


def check(folder: str | Path) -> dict[str, Any]:
    """Audit a data set in any supported layout. Nothing is changed or stored.

    Returns its `layout`, the `counts` of each split after the audit, `notes`, and the `repairs`
    and `problems`, each with its `kind`, `item`, `action` and `detail`. If what is left is not
    `usable`, `error` says why.
    """
    folder = Path(folder)
    source = Source(detect_layout(folder), str(folder))
    listed = read_annotations(folder, source)
    imported = _find_features(folder, listed)
    has_input = bool(imported) or any(video.file for video in listed.videos)
    annotations_only = not has_input and source.layout != "own"

    def audited(corpus: Corpus) -> Corpus:
        corpus = audit(corpus, folder, imported)
        return corpus if annotations_only else keep_available(corpus, _lacking(corpus, imported))

    corpus = split_and_audit(listed, source.seed, audited)
    if annotations_only:
        corpus.notes.append("The folder has no videos or features; only annotations were checked.")
    if not corpus.videos:
        corpus.findings.append(Finding("no usable clip", "the data set", "left out"))
    error = shortage(corpus)
    if error and source.layout != "own" and corpus.videos:
        # A sample of a benchmark is sound, and has its uses, if only absent videos keep it small.
        whole = split_and_audit(listed, source.seed, lambda drawn: audit(drawn, folder, imported))
        if not shortage(whole):
            corpus.notes.append(f"Too few of its videos are here to train on. {error}")
            error = None
    return {
        "layout": source.layout,
        "usable": error is None,
        "error": error,
        "counts": corpus.coverage(),
        "notes": corpus.notes,
        "repairs": [vars(f) for f in corpus.findings if f.action == "repaired"],
        "problems": [vars(f) for f in corpus.findings if f.action != "repaired"],
    }


def _find_features(folder: Path, corpus: Corpus) -> list[ImportedFeatures]:
    """The HDF5 files and folders of .npy files that hold these videos' features. Notes the rest."""
    arrays = {path.parent for path in folder.rglob("*.npy")}
    paths = files_in(folder, "*.h5", "*.hdf5") + sorted(arrays)
    ids = [video.id for video in corpus.videos]
    found = []
    for path in paths:
        with suppress(VidlexError):
            features = ImportedFeatures(path)
            if any(video in features for video in ids):
                found.append(features)
    likely = [features for features in found if _look_like_features(features, ids)]
    # Without videos they are all there is, and the audit should say what is wrong with them.
    if likely or any(video.file for video in corpus.videos):
        found = likely
    used = {features.path for features in found}
    if others := [path.relative_to(folder).as_posix() for path in paths if path not in used]:
        corpus.notes.append(f"Not features of these videos, and so not checked: {some(others)}.")
    return found


def _look_like_features(features: ImportedFeatures, ids: list[str]) -> bool:
    """Features are rows of fractions. Masks, labels and pictures are whole numbers, or cubes."""
    for video in islice((video for video in ids if video in features), SAMPLE):
        with suppress(VidlexError):
            rows = features[video]
            if np.any(rows != rows.round()):
                return True
    return False


def _lacking(corpus: Corpus, imported: list[ImportedFeatures]) -> dict[str, str]:
    lacking = {}
    for video in corpus.videos:
        absent = [
            f"not in {features.path.name}" for features in imported if video.id not in features
        ]
        if not video.file and (absent or not imported):
            lacking[video.id] = ", ".join(["no video file", *absent])
    return lacking
