"""The video files in a data set's folder."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from vidlex.core.corpus import Finding
from vidlex.data.names import Videos
from vidlex.video.files import scan


class MediaIndex(Videos):
    """Paths are relative to the folder. A file that links show in several places counts once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        found = scan(folder)
        self.skipped = [
            Finding("skipped file", path.relative_to(folder).as_posix(), "left out", reason)
            for path, reason in found.skipped.items()
        ]

        real_folder = cache(Path.resolve)
        places = defaultdict(list)
        for path in found.videos:
            places[real_folder(path.parent), path.name].append(path.relative_to(folder).as_posix())
        self.places: dict[str, list[str]] = {}  # every path to a file, under its main one
        for (parent, name), paths in places.items():
            direct = [path for path in paths if real_folder(folder) / path == parent / name]
            self.places[(direct or paths)[0]] = paths
        self._main = {path: file for file, paths in self.places.items() for path in paths}
        super().__init__(self._main)

    def closest(self, name: str) -> list[str]:
        return list({self._main[path]: path for path in super().closest(name)}.values())

    def file(self, name: str) -> str | None:
        path = self.find(name, self.folder)
        return self._main[path] if path else None

    def files(self, names: list[str], where: Path) -> dict[str, str]:
        """The file that each of one annotation file's names means, where there is one."""
        return {name: self._main[path] for name, path in self.match(names, where).items()}
