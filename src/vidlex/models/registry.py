"""Finding a method by its name in params.yaml: a module here, with a `Config` and a `Model`."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from vidlex.core.errors import VidlexError
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL


def task_of(method: str) -> str:
    return {"hgr": RETRIEVAL, "vltint": PARAGRAPHS}.get(method, CAPTIONS)


def method_module(name: str) -> ModuleType:
    path = f"vidlex.models.{name}"
    if not (name.isidentifier() and find_spec(path) and hasattr(import_module(path), "Model")):
        raise VidlexError(f"There is no method called {name!r}.")
    return import_module(path)
