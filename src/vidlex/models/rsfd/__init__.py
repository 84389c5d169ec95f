"""RSFD (Zhong et al., AAAI 2023): a Transformer captioner with two aids for rare words."""

from vidlex.models.rsfd.config import Config
from vidlex.models.rsfd.model import Model

__all__ = ["Config", "Model"]
