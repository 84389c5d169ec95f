"""Finding a method by its name. It is a module or a folder here, with a `Config` and a `Model`.

Anything else that it does differently from a plain clip captioner is in a class called `Method`:
in the module itself, or in the folder's method.py. A folder's about.py words it for the reports.
Methods are imported by name, so that no method's results depend on another's code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from vidlex.core.errors import VidlexError


@dataclass(frozen=True)
class About:
    """How the reports speak of a method. Editing it retrains nothing."""

    title: str
    summary: str = ""
    label: Callable[[Any, Any], str] | None = None
    """An arm's name, from its `Config` and the study's usual one, so that it cannot mislead."""
    published: Sequence[tuple[str, str, str, float, str]] = ()
    """Other people's scores: system, test set, metric, score and source."""


@cache
def find_method(name: str) -> Any:
    """A `vidlex.models.method.Method`."""
    module = _module(name)
    if not (module and hasattr(module, "Config") and hasattr(module, "Model")):
        raise VidlexError(
            f"There is no method called {name!r}: src/vidlex/models has no module or folder of "
            "that name with a Config and a Model."
        )
    home = _module(name, "method") or module
    kind = getattr(home, "Method", None) or import_module("vidlex.models.captioner").CaptionMethod
    return kind(name, module.Config, module.Model)


def modules_of(name: str) -> list[str]:
    """What `find_method` imports for this method."""
    return [f"vidlex.models.{name}", type(find_method(name)).__module__]


def about(name: str) -> About:
    module = _module(name, "about")
    return module.ABOUT if module else About(name)


def _module(*parts: str) -> ModuleType | None:
    path = "vidlex.models"
    for part in parts:
        is_folder = hasattr(import_module(path), "__path__")
        if not (is_folder and part.isidentifier() and find_spec(path := f"{path}.{part}")):
            return None
    return import_module(path)
