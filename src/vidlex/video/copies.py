"""Finding which videos are copies of others, without comparing every pair."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidlex.core.cache import OptionalCache, user_cache
from vidlex.core.code import code_of
from vidlex.core.digests import remembered_digests
from vidlex.core.files import fingerprint
from vidlex.core.progress import progress
from vidlex.video import likeness
from vidlex.video.decode import UnreadableVideo, require_file
from vidlex.video.likeness import Sketch, are_copies, may_be_copies, sketch_of

DIMENSIONS = 12  # of the search tree, which is only quick in a few
NEIGHBOURS = 16  # whose sketches are compared with a video's
CLOSE_LOOKS = 3  # the most for one video, since each decodes two files


class Sketched(NamedTuple):
    path: Path
    digest: str  # of the file's content
    sketch: Sketch


def sketch_all(paths: Iterable[Path]) -> tuple[dict[Path, Sketched], dict[Path, str]]:
    """The videos that can be read, and the reason for each that cannot.

    Sketches are kept in the user's cache by content, so a video is decoded only once.
    """
    unreadable, present = {}, []
    for path in dict.fromkeys(paths):
        try:
            require_file(path)
            present.append(path)
        except UnreadableVideo as error:
            unreadable[path] = error.reason
    digests = remembered_digests(present)
    made_by = fingerprint(code_of([likeness.__name__]))
    cache = OptionalCache(user_cache() / "sketches" / f"{made_by}.sqlite")
    sketches = {
        digest: Sketch(stored["duration"].item(), stored["frames"].item(), stored["picture"])
        for digest, stored in cache.read(digests.values()).items()
    }
    new = [path for path in present if digests[path] not in sketches]
    for path in progress(new, "Checking", "video"):
        try:
            sketch = sketches[digests[path]] = sketch_of(path)
        except UnreadableVideo as error:
            unreadable[path] = error.reason
            continue
        cache.write({digests[path]: {name: np.asarray(v) for name, v in sketch._asdict().items()}})
    readable = {
        path: Sketched(path, digest, sketches[digest])
        for path, digest in digests.items()
        if path not in unreadable
    }
    return readable, unreadable


def find_copies(videos: Sequence[Sketched], others: Sequence[Sketched]) -> dict[Path, Sketched]:
    """For each of `videos` that shows the same as one of `others`, that one."""
    if not videos or not others:
        return {}
    copies = {}
    searches = list(zip(videos, _nearest(videos, others), strict=True))
    for video, places in progress(searches, "Comparing", "video"):
        alike = [others[n] for n in places if may_be_copies(video.sketch, others[n].sketch)]
        for other in alike[:CLOSE_LOOKS]:
            with suppress(UnreadableVideo):  # damage between the sketched frames; extraction tells
                if video.digest == other.digest or are_copies(video.path, other.path):
                    copies[video.path] = other
                    break
    return copies


def _nearest(videos: Sequence[Sketched], others: Sequence[Sketched]) -> list[list[int]]:
    """Each video's neighbours in `others`, nearest first, by the pictures' principal components."""
    from scipy.spatial import KDTree  # slow to import, and a data set may have no video files

    ours, theirs = (
        np.array([video.sketch.picture.ravel() for video in group], np.float32)
        for group in (videos, others)
    )
    _, axes = np.linalg.eigh(np.cov(np.vstack([ours, theirs]), rowvar=False))
    main_axes = axes[:, -DIMENSIONS:]
    ranks = list(range(1, min(NEIGHBOURS, len(others)) + 1))
    # Any further away could be no copy, and the bound spares the tree most of its search.
    reach = likeness.RETIMED_SKETCH_LIMIT * np.sqrt(ours.shape[1])
    _, places = KDTree(theirs @ main_axes).query(
        ours @ main_axes, ranks, distance_upper_bound=reach
    )
    return [row[row < len(others)].tolist() for row in places]
