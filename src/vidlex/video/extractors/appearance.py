"""What each frame looks like to a frozen image model."""

import numpy as np
import torch
import transformers

from vidlex.core.hub import loading
from vidlex.video.extractors.sides import load_side
from vidlex.video.extractors.tensors import as_numpy, model_inputs
from vidlex.video.rows import Extractor, Rows


def load(name: str, revision: str) -> Extractor:
    return Appearance(name, revision)


class Appearance:
    """One pooled vector a frame, from an image-text model's image side or from a timm model."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        with loading(name):
            self.model = load_side(name, revision, "SiglipVisionModel")
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                name, revision=revision
            )

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> Rows:
        embed = getattr(self.model, "get_image_features", self.model)
        if self.model.config.model_type == "timm_wrapper":  # its transforms expect PIL images
            inputs = self.processor(list(pixels), return_tensors="pt")["pixel_values"]
            inputs = inputs.to(self.model.device, self.model.dtype)
        else:
            inputs = model_inputs(self.processor, self.model, pixels)
        return {"features": as_numpy(embed(pixel_values=inputs).pooler_output.flatten(1))}
