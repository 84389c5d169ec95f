"""The best recipe: this project's own captioner on frozen features."""

from vidlex.models.best.config import Config
from vidlex.models.best.model import Model

__all__ = ["Config", "Model"]
