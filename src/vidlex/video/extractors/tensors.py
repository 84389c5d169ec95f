"""From pixels to a pretrained model's input, and from its output back to NumPy."""

from typing import Any

import numpy as np
import torch


def model_inputs(processor: Any, model: Any, pixels: np.ndarray, **options: Any) -> torch.Tensor:
    images = list(torch.from_numpy(pixels).permute(0, 3, 1, 2))
    inputs = processor(images, return_tensors="pt", input_data_format="channels_first", **options)
    prepared: torch.Tensor = inputs["pixel_values"].to(model.device, model.dtype)
    return prepared


def as_numpy(values: torch.Tensor) -> np.ndarray:
    return values.float().cpu().numpy()
