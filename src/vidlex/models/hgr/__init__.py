"""HGR (Chen et al., CVPR 2020): text-video retrieval by reasoning over a caption's role graph."""

from vidlex.models.hgr.config import Config
from vidlex.models.hgr.model import Model

__all__ = ["Config", "Model"]
