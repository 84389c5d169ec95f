"""HMN (Ye et al., CVPR 2022): entity, predicate and sentence modules under a caption generator."""

from vidlex.models.hmn.config import Config
from vidlex.models.hmn.model import Model

__all__ = ["Config", "Model"]
