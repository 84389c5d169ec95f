"""Fetching a data set's files into a new folder."""

import shutil
import tarfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import urlparse

import pooch

from vidlex.core.errors import VidlexError

MAX_UNPACKED_BYTES = 50_000_000_000
MARKER = ".made-by-vidlex"


def download(urls: Sequence[str], folder: Path) -> None:
    """Fetch every address and unpack tar archives. The folder appears only when it is complete."""
    if folder.exists() or folder.is_symlink():
        raise VidlexError(f"{folder} already exists. Move it away to download the data afresh.")
    staging = _staging_folder(folder)
    unpacked = staging / "unpacked"
    shutil.rmtree(unpacked, ignore_errors=True)
    unpacked.mkdir()
    for url in urls:
        name = PurePosixPath(urlparse(url).path).name
        try:
            path = Path(pooch.retrieve(url, known_hash=None, fname=name, path=staging))
        except (OSError, ValueError) as error:
            raise VidlexError(
                f"Could not download {url}: {error}\nPut the data in {folder} yourself."
            ) from None
        if name.endswith((".tar", ".tar.gz", ".tgz")):
            _unpack(path, unpacked, url)
        else:
            shutil.copy(path, unpacked)
    unpacked.rename(folder)
    shutil.rmtree(staging)


def _staging_folder(folder: Path) -> Path:
    """Where finished files wait, so that they survive a kill. It is used only if we made it."""
    staging = folder.with_name(f".{folder.name}.download")
    marker = staging / MARKER
    if not staging.exists():
        staging.mkdir(parents=True)
        marker.write_text("vidlex deletes this folder when its download is complete.\n")
    if not marker.is_file():
        raise VidlexError(f"{staging} is in the way of the download. Move or delete it.")
    return staging


def _unpack(archive: Path, folder: Path, url: str) -> None:
    try:
        with tarfile.open(archive) as tar:
            if sum(member.size for member in tar) > MAX_UNPACKED_BYTES:
                raise tarfile.TarError(f"it holds over {MAX_UNPACKED_BYTES:,} bytes")
            tar.extractall(folder, filter="data")  # refuses devices, and paths that lead outside
    except (tarfile.TarError, EOFError) as error:
        archive.unlink()
        raise VidlexError(f"Could not unpack {url}: {error}") from None
