"""VLTinT (Yamazaki et al., AAAI 2023): a sentence for each event, with a memory of earlier ones."""

from vidlex.models.vltint.config import Config
from vidlex.models.vltint.model import Model

__all__ = ["Config", "Model"]
