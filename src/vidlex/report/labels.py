"""What the reports call each system. A name comes from the settings, so it cannot mislead."""

from typing import Any

BASELINES = {
    "commonest": "Commonest caption",
    "nearest": "Nearest neighbour",
    "shuffled": "Shuffled video",
    "chance": "Random scores",
    "untrained": "Untrained, mean of frames",
    "untrained_focused": "Untrained, frames weighted",
    "constant_paragraph": "Constant paragraph",
    "shuffled_paragraph": "Shuffled video",
}


def _rsfd(config: Any) -> str:
    parts = ["FAD" + " (count rule)" * (config.rule == "count")] * config.fad
    parts += [f"DSS {config.window}"] * (config.window > 1)
    return f"RSFD {' + '.join(parts) or 'baseline'}"


def _hmn(config: Any) -> str:
    name = "HMN" if config.generator == "lstm" else "HMN Transformer"
    return name + f" without {config.without}" * bool(config.without)


def _best(config: Any) -> str:
    lacks = ["scene words"] * (not config.scene_words) + ["grades"] * (config.grades == 1)
    decoding = f"consensus of {config.candidates}" if config.consensus else "beam search"
    return _without(f"Best recipe, {decoding}", lacks)


def _hgr(config: Any) -> str:
    if not config.graph:
        return "Frozen start, no hierarchy" if config.frozen else "VSE++"
    name = "Frozen start + " * config.frozen + "HGR" + " as released" * (config.form == "released")
    parts = ("graph_attention", "roles", "video_hierarchy")
    return _without(name, [part.replace("_", " ") for part in parts if not getattr(config, part)])


def _vltint(config: Any, usual: Any) -> str:
    """`usual` are the study's own settings, which may lack a modality altogether."""
    losses = [n for n in ("repetition", "contrastive") if not getattr(config, f"{n}_weight")]
    lacks = [
        n for n in ("environment", "agents", "scene") if usual.get(n) and not getattr(config, n)
    ]
    if config.decoder != "tint" and len(losses) == 2:
        return _without("MART" if config.decoder == "mart" else "Transformer", lacks)
    name = "VLTinT" + " with MART's decoder" * (config.decoder == "mart")
    name += f", {config.attention} attention" * (config.attention != "hybrid")
    lacks += ["memory"] * (config.decoder == "transformer") + [f"{n} loss" for n in losses]
    return _without(name, lacks)


def _without(name: str, parts: list[str]) -> str:
    return name + f" without {', '.join(parts)}" * bool(parts)


def label(method: str, variant: str, config: Any, usual: dict[str, Any]) -> str:
    if method == "vltint":
        return _vltint(config, usual)
    named = {"rsfd": _rsfd, "hmn": _hmn, "best": _best, "hgr": _hgr}
    return named[method](config) if method in named else f"{method} {variant}"
