"""Which files in a folder are videos."""

from pathlib import Path

SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".gif"}


def video_files(folder: Path) -> list[Path]:
    """Every video under the folder, at any depth, without hidden files and folders."""
    found = []
    for parent, folders, names in folder.walk(follow_symlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (parent / name for name in names if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in SUFFIXES]
    return sorted(found)


def without_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in SUFFIXES else name
