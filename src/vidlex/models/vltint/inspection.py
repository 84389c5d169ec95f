"""Looking inside a trained VLTinT."""

from vidlex.models.vltint import Model
from vidlex.models.vltint.encoder import Snippets


def selections(model: Model, event: Snippets, most: int = 8) -> dict[str, str]:
    """What hard attention keeps over an event's snippets, in words."""
    kept, notes = model.encoder.selected(event), {}
    if "agents" in kept:
        numbers = [str(n + 1) for n in kept["agents"].unique().tolist() if n >= 0]
        found = f"{', '.join(numbers)} of {len(event.detections)} detections"
        notes["Agents kept"] = found if numbers else "none detected"
    if "words" in kept:
        ids, counts = kept["words"][kept["words"] >= 0].unique(return_counts=True)
        commonest = ids[counts.argsort(descending=True, stable=True)[:most]]
        notes["Words kept"] = ", ".join(model.vocabulary.words[n] for n in commonest.tolist())
    return notes
