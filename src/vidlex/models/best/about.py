"""The best recipe, as the reports speak of it."""

from vidlex.models.best.config import Config
from vidlex.models.registry import About


def label(config: Config, usual: Config) -> str:
    decoding = f"consensus of {config.candidates}" if config.consensus else "beam search"
    has = {"scene words": config.scene_words > 0, "grades": config.grades > 1}
    lacks = ", ".join(part for part, present in has.items() if not present)
    return f"Best recipe, {decoding}" + (f" without {lacks}" if lacks else "")


ABOUT = About("Best recipe", "The best recipe is this project's own.", label)
