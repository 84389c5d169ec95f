"""Finding a method's module by its name in params.yaml."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from vidlex.errors import VidlexError


def method_module(name: str) -> ModuleType:
    path = f"vidlex.models.{name}"
    if not (name.isidentifier() and find_spec(path) and hasattr(import_module(path), "Model")):
        raise VidlexError(f"There is no method called {name!r}.")
    return import_module(path)
