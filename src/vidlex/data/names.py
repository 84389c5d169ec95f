"""The one rule for whether two names mean the same video.

A name may leave out the suffix, leading folders and ActivityNet's `v_`, and may differ in letter
case. Nothing else is forgiven: `7`, `007` and `video7` all differ, as do `cats/1` and `dogs/1`.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from pathlib import PureWindowsPath
from typing import NamedTuple

from vidlex.core.errors import VidlexError, some
from vidlex.video.files import without_suffix


class Name(NamedTuple):
    parts: tuple[str, ...]  # the folders, and last the file's name without its suffix
    suffix: str
    loose: tuple[str, ...]  # the parts in lower case and without `v_`


@lru_cache(maxsize=100_000)
def parse_name(text: str) -> Name:
    # macOS stores accents decomposed, and spreadsheets compose them.
    *folders, file = unicodedata.normalize("NFC", text).replace("\\", "/").split("/")
    folders = [folder for folder in folders if folder not in ("", ".", "..")]
    stem = without_suffix(file)
    loose = (*map(str.casefold, folders), stem.casefold().removeprefix("v_"))
    return Name((*folders, stem), file[len(stem) :].lower(), loose)


def is_absolute(name: str) -> bool:
    """Whether it is a whole path, as Linux, macOS or Windows writes one."""
    return bool(PureWindowsPath(name).root)


def could_be_same(first: str, second: str) -> bool:
    a, b = parse_name(first), parse_name(second)
    shared = min(len(a.loose), len(b.loose))
    suffixes_agree = a.suffix == b.suffix or not a.suffix or not b.suffix
    return suffixes_agree and a.loose[-shared:] == b.loose[-shared:]


class Videos:
    """Known videos, such as the files in a folder or the ids that a system has captioned."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)
        self._whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._endings: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name in self.names:
            loose = parse_name(name).loose
            self._whole[loose].append(name)
            for start in range(1, len(loose)):
                self._endings[loose[start:]].append(name)

    def closest(self, name: str) -> list[str]:
        """The videos that fit the name best. More than one means that it is ambiguous."""
        if name in self.names:
            return [name]
        loose = parse_name(name).loose
        found = list(self._endings.get(loose, ()))
        for start in range(len(loose)):
            found += self._whole.get(loose[start:], ())
        fits = {video: _fit(name, video) for video in found if could_be_same(name, video)}
        best = max(fits.values(), default=None)
        return [video for video, fit in fits.items() if fit == best]

    def find(self, name: str, where: object) -> str | None:
        found = self.closest(name)
        if len(found) > 1:
            raise VidlexError(f"{where}: {name!r} could be {some(found)}. Write it out in full.")
        return found[0] if found else None

    def match(self, names: Iterable[str], where: object) -> dict[str, str]:
        """The video that each of one file's names means. Names of no known video are left out."""
        spellings = defaultdict(list)
        for name in dict.fromkeys(names):
            if video := self.find(name, where):
                spellings[video].append(name)
        matched: dict[str, str] = {}
        for video, group in spellings.items():
            stem = parse_name(video).parts[-1]
            for exact in [name for name in group if name in (video, stem)]:
                group = [name for name in group if not _is_another(name, exact, video)]
            if not all(could_be_same(a, b) for a, b in combinations(group, 2)):
                raise VidlexError(
                    f"{where}: {some(group)} are different videos, and {video!r} could be any of "
                    "them. Name each video by its whole path, in every file."
                )
            matched |= dict.fromkeys(group, video)
        return matched


def _fit(name: str, video: str) -> tuple[int, bool, bool]:
    """Higher is closer: more folders in common, then the same spelling, then none left out."""
    a, b = parse_name(name).parts, parse_name(video).parts
    shared = min(len(a), len(b))
    return shared, a[-shared:] == b[-shared:], len(a) >= len(b)


def _is_another(name: str, exact: str, video: str) -> bool:
    """Whether a file that spells a video exactly means another one by this similar name.

    So it is with `1.mp4` and `dogs/1.mp4`, and with the bare ids `aB` and `Ab`.
    """
    a, b = parse_name(name), parse_name(exact)
    if len(a.parts) > len(b.parts):
        return exact == video and a.suffix == b.suffix
    return not a.suffix and not b.suffix and a.parts[-1] != b.parts[-1]
