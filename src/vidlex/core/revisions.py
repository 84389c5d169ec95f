"""Which version of a pretrained model a name stands for, found without loading the model."""

from functools import cache
from pathlib import Path

from vidlex.core.digests import remembered_digests
from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint

PINNED = {
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "microsoft/xclip-base-patch32": "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
CONFIG = "config.json"
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")  # in one file, or in shards
LONGEST_WAIT = 86_400  # seconds, for the hub to answer


def revision_of(name: str) -> str:
    """A hub model's commit, or a digest of a model folder's content."""
    if Path(name).is_dir():
        return _folder_digest(Path(name))
    return PINNED.get(name) or _hub_commit(name, None)


def require_model(name: str, revision: str | None = None) -> None:
    """Raise unless the model's weights are on this machine, or the hub offers them."""
    if Path(name).is_dir():
        if not Path(name, CONFIG).is_file():
            raise VidlexError(f"Cannot load the model {name}: the folder has no {CONFIG}.")
        found = any(Path(name, file).is_file() for file in WEIGHTS)
    else:
        found = _hub_has_weights(name, _hub_commit(name, revision or revision_of(name)))
    if not found:
        raise VidlexError(f"Cannot load the model {name}: it has no safetensors weights.")


def limit_hub_timeout() -> None:
    """Some hub proxies ask for an HF_HUB_ETAG_TIMEOUT of years, which overflows in its client."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)


def _folder_digest(folder: Path) -> str:
    files = []
    for parent, folders, names in folder.walk():
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (parent / name for name in names if not name.startswith("."))
        files += [path for path in paths if path.is_file() and path.suffix != ".md"]
    digests = remembered_digests(files)
    return fingerprint({path.relative_to(folder).as_posix(): digests[path] for path in files})


@cache  # so that one process never mixes two commits
def _hub_commit(name: str, revision: str | None) -> str:
    """The hub's answer or, when it cannot be reached, that of the local cache."""
    limit_hub_timeout()
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, CONFIG, revision=revision)).parent.name
    except Exception as error:  # the hub's client also passes on those of its HTTP library
        raise _unavailable(name, error) from None


def _hub_has_weights(name: str, commit: str) -> bool:
    from huggingface_hub import file_exists, try_to_load_from_cache

    if any(isinstance(try_to_load_from_cache(name, f, revision=commit), str) for f in WEIGHTS):
        return True
    try:
        return any(file_exists(name, file, revision=commit) for file in WEIGHTS)
    except Exception as error:
        raise _unavailable(name, error) from None


def _unavailable(name: str, error: Exception) -> VidlexError:
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return VidlexError(
        f"Cannot load the model {name}: it is not a folder, it has not been downloaded, and the "
        f"Hugging Face hub does not give it. Check the name and the network. ({reason})"
    )
