"""A reproducible study of video-language methods, and the toolkit under it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vidlex.errors import SomeVideosFailed, VidlexError

if TYPE_CHECKING:
    from vidlex.data.checking import check
    from vidlex.metrics.systems import compare, score
    from vidlex.study.describing import describe
    from vidlex.study.inference import caption
    from vidlex.study.retrieval import evaluate
    from vidlex.study.searching import search
    from vidlex.study.starting import init
    from vidlex.study.sweeping import sweep

__all__ = [
    "SomeVideosFailed",
    "VidlexError",
    "caption",
    "check",
    "compare",
    "describe",
    "evaluate",
    "init",
    "score",
    "search",
    "sweep",
]

# Imported on first use, so that scoring does not wait for torch.
_HOMES = {
    "caption": "vidlex.study.inference",
    "check": "vidlex.data.checking",
    "compare": "vidlex.metrics.systems",
    "describe": "vidlex.study.describing",
    "evaluate": "vidlex.study.retrieval",
    "init": "vidlex.study.starting",
    "score": "vidlex.metrics.systems",
    "search": "vidlex.study.searching",
    "sweep": "vidlex.study.sweeping",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vidlex' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
