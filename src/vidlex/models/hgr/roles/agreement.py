"""How well one labelling of semantic roles agrees with a true one."""

from collections import Counter
from collections.abc import Sequence

from vidlex.models.hgr.roles.spans import Labelled


def role_scores(
    found: Sequence[Labelled], truth: Sequence[Labelled]
) -> dict[str, dict[str, float]]:
    """Precision, recall and F1, times 100. A span must match exactly, and under the same verb."""
    counts: dict[str, Counter[str]] = {}
    for pair in zip(found, truth, strict=True):
        ours, theirs = map(_items, pair)
        for name in ours:
            sizes = Counter(found=len(ours[name]), true=len(theirs[name]))
            counts.setdefault(name, Counter()).update(sizes, both=len(ours[name] & theirs[name]))
    return {
        name: {
            "precision": 100 * n["both"] / max(n["found"], 1),
            "recall": 100 * n["both"] / max(n["true"], 1),
            "F1": 200 * n["both"] / max(n["found"] + n["true"], 1),
        }
        for name, n in counts.items()
    }


def _items(sentence: Labelled) -> dict[str, set]:
    spans = {
        (verb.start, *role)
        for frame in sentence.usable()
        for verb in frame
        for role in frame
        if verb.label == "V" != role.label
    }
    return {
        "verbs": {span[0] for span in spans},
        "spans": {span[:3] for span in spans},
        "spans and roles": spans,
        "ARG0 and ARG1": {span for span in spans if span[3] in ("ARG0", "ARG1")},
    }
