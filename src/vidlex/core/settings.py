"""Settings as typed values. Unknown keys and wrong types are refused by name."""

import json
from typing import Any

from pydantic import TypeAdapter, ValidationError

from vidlex.core.errors import VidlexError, some


def typed[T](kind: type[T], raw: Any, where: str = "") -> T:
    """Build a dataclass from plain values. `where` is their key in the study's file."""
    try:
        # By way of JSON, since strict validation builds dataclasses from nothing else.
        text = json.dumps(raw, default=str)
        return TypeAdapter(kind).validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            key = ".".join(filter(None, [where, *map(str, problem["loc"])]))
            if problem["type"] == "unexpected_keyword_argument":
                fault = "unknown key"
            elif problem["type"] in ("value_error", "missing"):
                fault = problem["msg"].removeprefix("Value error, ")
            else:
                fault = f"{problem['msg']}, not {problem['input']!r}"
            lines.append(f"{key}: {fault}" if key else fault)
        raise VidlexError("\n".join(lines)) from None


def pick[T](options: dict[str, T], name: str, where: str) -> T:
    if name not in options:
        others = f", only {some(options, 20)}" if options else ""
        raise VidlexError(f"{where} has no {name!r}{others}")
    return options[name]
