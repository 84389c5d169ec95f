"""A reproducible study of video-language methods, and the toolkit under it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vidlex.core.errors import SomeVideosFailed, VidlexError

if TYPE_CHECKING:
    from vidlex.commands.caption import caption
    from vidlex.commands.check import check
    from vidlex.commands.describe import describe
    from vidlex.commands.evaluate import evaluate
    from vidlex.commands.init import init
    from vidlex.commands.load import load, results
    from vidlex.commands.score import compare, score
    from vidlex.commands.search import search
    from vidlex.pipeline.sweep import sweep

__all__ = [
    "SomeVideosFailed",
    "VidlexError",
    "caption",
    "check",
    "compare",
    "describe",
    "evaluate",
    "init",
    "load",
    "results",
    "score",
    "search",
    "sweep",
]

# Imported on first use, so that scoring does not wait for torch.
_HOMES = {
    "caption": "vidlex.commands.caption",
    "check": "vidlex.commands.check",
    "compare": "vidlex.commands.score",
    "describe": "vidlex.commands.describe",
    "evaluate": "vidlex.commands.evaluate",
    "init": "vidlex.commands.init",
    "load": "vidlex.commands.load",
    "results": "vidlex.commands.load",
    "score": "vidlex.commands.score",
    "search": "vidlex.commands.search",
    "sweep": "vidlex.pipeline.sweep",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vidlex' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
