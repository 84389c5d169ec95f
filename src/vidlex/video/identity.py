"""What a stream's features depend on besides its settings: code, libraries, weights, precision."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from vidlex.core.code import code_of
from vidlex.core.files import fingerprint
from vidlex.core.revisions import require_model, revision_of
from vidlex.video.extractor import kind_of

DECODING = "vidlex.video.sampling"  # which turns a file into pixels, and rows into features

type Recipe = Mapping[str, Any]


class Identity(TypedDict):
    code: str
    packages: dict[str, str]
    revision: str | None
    precision: str | None


def identity(recipe: Recipe) -> Identity:
    """What would compute this recipe's features now, on this machine."""
    kind = kind_of(recipe["extractor"])
    code = code_of([kind.module, DECODING] if kind.reads_frames else [kind.module])
    model = model_of(recipe)
    return {
        "code": fingerprint(code["files"]),
        "packages": code["packages"],
        "revision": model[1] if model else None,
        "precision": _precision() if model else None,
    }


def features_key(recipe: Recipe, made_by: Identity) -> str:
    """Equal for equal features. A model counts by its revision, wherever its folder lies."""
    return fingerprint(recipe["extractor"], recipe["frames"], made_by)


def model_of(recipe: Recipe) -> tuple[str, str] | None:
    """The name and revision to load. A hub model stays at the revision that the recipe recorded."""
    name = recipe["model"]
    if not name:
        return None
    if Path(name).is_dir():
        return name, revision_of(name)
    owner = kind_of(recipe["extractor"]).hub_owner
    if owner and "/" not in name:
        name = f"{owner}/{name}"
    recorded = recipe.get("identity")
    return name, recorded["revision"] if recorded else revision_of(name)


def require_extractor(recipe: Recipe) -> None:
    """Raise, quickly, if the recipe's model cannot be had."""
    if model := model_of(recipe):
        require_model(*model)


def differences(recipe: Recipe, other: Recipe | None = None) -> list[str]:
    """In words, how today's extractor differs from the one that a stored recipe recorded.

    With `other`, such as a store's recipe, its record stands in for today's extractor. Nothing is
    said where a record is missing.
    """
    then = recipe.get("identity")
    if not then:
        return []
    now = identity(recipe) if other is None else other.get("identity")
    if not now:
        return []
    found = []
    if now["code"] != then["code"]:
        found.append("the code that makes the features has changed")
    if now["revision"] != then["revision"]:
        found.append(f"the model's revision was {then['revision']}, and is {now['revision']}")
    if now["precision"] != then["precision"]:
        found.append(f"the precision was {then['precision']}, and is {now['precision']}")
    for package, version in then["packages"].items():
        if now["packages"].get(package, version) != version:
            found.append(f"{package} was {version}, and is {now['packages'][package]}")
    return found


def _precision() -> str:
    from vidlex.core.device import best_device, fast_dtype  # torch takes a second to import

    return str(fast_dtype(best_device())).removeprefix("torch.")
