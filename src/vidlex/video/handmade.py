"""The extractors without weights, as plain functions of pixels."""

from vidlex.video.extractors.blobs import blobs
from vidlex.video.extractors.regions import regions
from vidlex.video.extractors.scene import scene

__all__ = ["blobs", "regions", "scene"]
