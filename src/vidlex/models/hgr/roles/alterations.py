"""Wrong captions for the binary selection test, each made by editing a true one's role spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from vidlex.models.hgr.roles.spans import Frame, Labelled, Role

KINDS = (
    "switch roles",
    "replace actions",
    "replace persons",
    "replace scenes",
    "incomplete events",
)
_DRAWS = 5  # replacements tried for each span

type Edit = Mapping[Role, Sequence[str]]
"""New words for spans that do not overlap."""


class Alterer:
    """Replacements are drawn from the training captions, as often as they occur there."""

    def __init__(self, train: Iterable[Labelled]) -> None:
        self._pools: dict[str, list[list[str]]] = defaultdict(list)
        for sentence in train:
            for role in (role for frame in sentence.usable() for role in frame):
                words = sentence.words[role.start : role.end]
                self._pools[_pool(role, words)].append(words)

    def __call__(
        self, captions: Sequence[Labelled], taken: set[str], rng: Random
    ) -> dict[str, tuple[int, Labelled]]:
        """For each kind that can be made: which caption, and its altered form, not in `taken`."""
        found: dict[str, tuple[int, Labelled]] = {}
        for number in rng.sample(range(len(captions)), len(captions)):
            for kind, edit in self._edits(captions[number], rng):
                if kind not in found and (new := _edited(captions[number], edit)).text not in taken:
                    found[kind] = number, new
            if len(found) == len(KINDS):
                break
        return found

    def _edits(self, sentence: Labelled, rng: Random) -> Iterator[tuple[str, Edit]]:
        def words(role: Role) -> list[str]:
            return sentence.words[role.start : role.end]

        replaced = {"V": KINDS[1], "ARG0": KINDS[2], "ARG1": KINDS[2], "ARGM-LOC": KINDS[3]}
        for frame in sentence.usable():
            roles = {role.label: _without_by(role, sentence.words) for role in frame}
            if "ARG0" in roles and "ARG1" in roles:
                agent, patient = roles["ARG0"], roles["ARG1"]
                yield KINDS[0], {agent: words(patient), patient: words(agent)}
            for role in rng.sample(list(roles.values()), len(roles)):
                pool = self._pools.get(_pool(role, words(role)))
                if pool and role.label in replaced:
                    for new in rng.choices(pool, k=_DRAWS):
                        yield replaced[role.label], {role: new[new[0] == "by" :] or new}
            if frame[-1].label != "V" and len(frame) > 2:
                yield KINDS[4], {frame[-1]: []}


def _pool(role: Role, words: Sequence[str]) -> str:
    """A verb is replaced by one with the same ending, which keeps most inflections."""
    endings = ("ing", "ed", "s") if role.label == "V" else ()
    return role.label + next((ending for ending in endings if words[0].endswith(ending)), "")


def _without_by(role: Role, words: Sequence[str]) -> Role:
    """A passive's "by" stays in its place."""
    passive = role.label == "ARG0" and words[role.start] == "by" and role.end > role.start + 1
    return role._replace(start=role.start + passive)


def _edited(sentence: Labelled, edit: Edit) -> Labelled:
    """Spans move with their words. Those inside an edited one are lost."""
    words, frames = list(sentence.words), sentence.frames
    for span, new in sorted(edit.items(), reverse=True):
        words[span.start : span.end] = new
        frames = [_moved(frame, span, len(new) - (span.end - span.start)) for frame in frames]
    return Labelled(words, frames)


def _moved(frame: Frame, span: Role, growth: int) -> Frame:
    moved = [
        Role(start + growth * (start >= span.end), end + growth * (end >= span.end), label)
        for start, end, label in frame
        if not (span.start < start < span.end or span.start < end < span.end)
    ]
    return [role for role in moved if role.start < role.end]
