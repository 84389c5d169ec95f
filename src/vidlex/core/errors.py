"""Errors that a user can put right, and helpers for wording them."""

from collections.abc import Iterable
from typing import Any


class VidlexError(Exception):
    """Bad input or a missing requirement. The message names the file and the item."""


class SomeVideosFailed(VidlexError):
    """Part of a batch could not be read. `results` holds the output for the rest."""

    def __init__(self, failures: list[str], results: list[dict[str, Any]]) -> None:
        super().__init__("\n".join(failures))
        self.failures = failures
        self.results = results


def some(items: Iterable[object], most: int = 5) -> str:
    """Name the first few items and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if not getattr(settings, name) > 0:
            raise ValueError(f"{name} must be above 0")
