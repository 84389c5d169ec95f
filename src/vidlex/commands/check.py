"""`vidlex check`: the audit, for a folder about which nothing else is known."""

from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError
from vidlex.data.audit import audit, keep_available
from vidlex.data.documents import files_in
from vidlex.data.layouts import detect_layout, read_corpus
from vidlex.data.source import Source
from vidlex.data.splits import require_splits
from vidlex.video.imported import ImportedFeatures


def check(folder: str | Path) -> dict[str, Any]:
    """Audit a data set in any supported layout. Nothing in the folder is changed.

    Returns its `layout`, the `counts` of each split after the audit, `notes`, and the `repairs`
    and `problems`, each with its `kind`, `item`, `action` and `detail`.
    """
    folder = Path(folder)
    layout = detect_layout(folder)
    corpus = read_corpus(folder, Source(layout, str(folder)))
    arrays = {path.parent for path in folder.rglob("*.npy")}
    paths = files_in(folder, "*.h5", "*.hdf5") + sorted(arrays)
    imported = [ImportedFeatures(path) for path in paths]

    annotations_only = not imported and not any(video.file for video in corpus.videos)
    corpus = audit(corpus, folder, imported)
    if annotations_only and layout != "own":
        corpus.notes.append("The folder has no videos or features; only annotations were checked.")
    else:
        lacking = {
            video.id: "no video file"
            + "".join(f", not in {f.path.name}" for f in imported if video.id not in f)
            for video in corpus.videos
            if not video.file and not (imported and all(video.id in f for f in imported))
        }
        corpus = keep_available(corpus, lacking)
    try:
        require_splits(corpus)
    except VidlexError as error:
        corpus.notes.append(str(error))
    return {
        "layout": layout,
        "counts": corpus.coverage(),
        "notes": corpus.notes,
        "repairs": [vars(f) for f in corpus.findings if f.action == "repaired"],
        "problems": [vars(f) for f in corpus.findings if f.action != "repaired"],
    }
