"""How a clip moves, according to a frozen X-CLIP."""

import numpy as np
import torch
import transformers

from vidlex.core.hub import load_frozen, loading
from vidlex.video.extractors.tensors import as_numpy, model_inputs
from vidlex.video.rows import Extractor, Rows


def load(name: str, revision: str) -> Extractor:
    return Motion(name, revision)


class Motion:
    """X-CLIP's frame states after they have seen each other. Their mean is its video embedding."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        with loading(name):
            config = transformers.AutoConfig.from_pretrained(name, revision=revision)
            if config.model_type != "xclip":
                raise ValueError("the motion extractor takes an X-CLIP model")
            self.model = load_frozen(transformers.XCLIPModel, name, revision)
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                name, revision=revision
            )

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> Rows:
        count = self.model.config.vision_config.num_frames  # fixed by its weights
        frame = ((np.arange(count) + 0.5) * len(pixels) / count).astype(np.int64)
        inputs = model_inputs(self.processor, self.model, pixels)[0, frame]
        states = self.model.visual_projection(self.model.vision_model(inputs).pooler_output)
        return {"features": as_numpy(self.model.mit(states[None])[0][0]), "frame": frame}
