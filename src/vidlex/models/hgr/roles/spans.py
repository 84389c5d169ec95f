"""Semantic roles: who does what to whom, as labelled spans of words."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple


class Role(NamedTuple):
    start: int
    end: int  # one past the last word
    label: str  # PropBank's, such as ARG0; V is the verb


type Frame = list[Role]
"""One predicate's spans, left to right."""


class Labelled(NamedTuple):
    words: list[str]
    frames: list[Frame]
    loose: Sequence[Role] = ()  # NOUN and V spans, for a caption with no usable frame

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def usable(self) -> list[Frame]:
        """The frames with one verb and something else."""
        return [f for f in self.frames if len(f) > 1 and sum(r.label == "V" for r in f) == 1]


def frame_from_tags(tags: Sequence[str]) -> Frame:
    """Read BIO tags. An I opens a span too, if the word before it has another label."""
    roles: Frame = []
    for place, tag in enumerate(tags):
        if tag == "O":
            continue
        kind, _, label = tag.partition("-")
        if kind not in ("B", "I") or not label:
            raise ValueError(f"the tag {tag!r} is none of O, B-<role> and I-<role>")
        if kind == "I" and roles and roles[-1][1:] == (place, label):
            roles[-1] = roles[-1]._replace(end=place + 1)
        else:
            roles.append(Role(place, place + 1, label))
    return roles


def without_overlap(claims: Sequence[Role], length: int) -> Frame:
    """Give each word to the first role that claims it. A role keeps its longest piece."""
    owners: list[int | None] = [None] * length
    for number, role in reversed(list(enumerate(claims))):
        owners[role.start : role.end] = [number] * (role.end - role.start)
    longest: dict[int, list[int]] = {}
    for owner, group in groupby(range(length), owners.__getitem__):
        if owner is not None:
            longest[owner] = max(longest.get(owner, []), list(group), key=len)
    return sorted(Role(p[0], p[-1] + 1, claims[n].label) for n, p in longest.items())
