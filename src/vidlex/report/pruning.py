"""Removing the pages that a study no longer lists."""

import shutil
from collections.abc import Collection
from pathlib import Path


def remove_other_pages(folder: Path, wanted: Collection[str]) -> None:
    """Only a file that vidlex wrote under this very name goes, with its twin and its figures."""
    for path in folder.glob("*.html"):
        ours = f'<meta name="generator" content="vidlex {path.stem}">'.encode()
        if path.stem not in wanted and ours in path.read_bytes():
            path.unlink()
            (folder / "full" / path.name).unlink(missing_ok=True)
            shutil.rmtree(folder / "figures" / path.stem, ignore_errors=True)
