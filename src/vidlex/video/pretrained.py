"""Frozen pretrained extractors, by hub name or from a folder."""

from collections.abc import Sequence
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from vidlex.core.hub import load_frozen, loading
from vidlex.nn.fused import fuse
from vidlex.video.store import Rows

DETECTOR_SIZE = {"shortest_edge": 320, "longest_edge": 640}
MIN_SCORE, MOST_OBJECTS = 0.5, 10  # for each keyframe


def _hub_name(name: str) -> str:
    return name if "/" in name or Path(name).is_dir() else f"timm/{name}"


def _load_side(name: str, side: str) -> Any:
    """Of a SigLIP, whose text side is three quarters of its weights, only one. Others whole."""
    if transformers.AutoConfig.from_pretrained(name).model_type != "siglip":
        return load_frozen(transformers.AutoModel, name)
    fuse(tower := load_frozen(getattr(transformers, side), name))
    return tower


def _images(pixels: np.ndarray) -> list[torch.Tensor]:
    return list(torch.from_numpy(pixels).permute(0, 3, 1, 2))


def _prepare(processor: Any, model: Any, images: Any, **options: Any) -> torch.Tensor:
    inputs = processor(images, return_tensors="pt", input_data_format="channels_first", **options)
    pixels: torch.Tensor = inputs["pixel_values"].to(model.device, model.dtype)
    return pixels


def _numpy(values: torch.Tensor) -> np.ndarray:
    return values.float().cpu().numpy()


class Appearance:
    """One pooled vector a frame, from an image-text model's image side or from a timm model."""

    def __init__(self, name: str) -> None:
        name = _hub_name(name)
        with loading(name):
            self.model = _load_side(name, "SiglipVisionModel")
            self.processor = transformers.AutoImageProcessor.from_pretrained(name)

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> Rows:
        embed = getattr(self.model, "get_image_features", self.model)
        if self.model.config.model_type == "timm_wrapper":  # its transforms expect PIL images
            inputs = self.processor(list(pixels), return_tensors="pt")["pixel_values"]
            inputs = inputs.to(self.model.device, self.model.dtype)
        else:
            inputs = _prepare(self.processor, self.model, _images(pixels))
        return {"features": _numpy(embed(pixel_values=inputs).pooler_output.flatten(1))}


class Motion:
    """X-CLIP's frame states after they have seen each other. Their mean is its video embedding."""

    def __init__(self, name: str) -> None:
        with loading(name):
            if transformers.AutoConfig.from_pretrained(name).model_type != "xclip":
                raise ValueError("the motion extractor takes an X-CLIP model")
            self.model = load_frozen(transformers.XCLIPModel, name)
            self.processor = transformers.AutoImageProcessor.from_pretrained(name)

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> Rows:
        count = self.model.config.vision_config.num_frames  # fixed by its weights
        frame = ((np.arange(count) + 0.5) * len(pixels) / count).astype(np.int64)
        inputs = _prepare(self.processor, self.model, _images(pixels))[0, frame]
        states = self.model.visual_projection(self.model.vision_model(inputs).pooler_output)
        return {"features": _numpy(self.model.mit(states[None])[0][0]), "frame": frame}


class Objects:
    """DETR's confident detections, each with its decoder state, label, score and box.

    A box is centre x, centre y, width and height, as shares of the frame. `person` marks people.
    """

    def __init__(self, name: str) -> None:
        with loading(name):
            if transformers.AutoConfig.from_pretrained(name).model_type != "detr":
                raise ValueError("the objects extractor takes a DETR model")
            self.model = load_frozen(transformers.DetrForObjectDetection, name)
            self.processor = transformers.AutoImageProcessor.from_pretrained(name)

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> Rows:
        inputs = _prepare(self.processor, self.model, _images(pixels), size=DETECTOR_SIZE)
        found = self.model(pixel_values=inputs.contiguous(memory_format=torch.channels_last))
        scores, labels = found.logits.float().softmax(-1)[..., :-1].max(-1)  # last: "no object"
        best, queries = scores.topk(min(MOST_OBJECTS, scores.shape[1]))  # (frames, most)
        frame, rank = (best >= MIN_SCORE).nonzero(as_tuple=True)
        kept = frame, queries[frame, rank]
        label = labels[kept].cpu().numpy()
        return {
            "features": _numpy(found.last_hidden_state[kept]),
            "frame": frame.cpu().numpy(),
            "label": label,
            "person": label == self.model.config.label2id.get("person", -1),
            "score": _numpy(scores[kept]),
            "box": _numpy(found.pred_boxes[kept]),
        }


@cache
def has_text_side(name: str) -> bool:
    with loading(name):
        return hasattr(transformers.AutoConfig.from_pretrained(_hub_name(name)), "text_config")


@cache
def _text_side(name: str) -> tuple[Any, Any]:
    with loading(name):
        if not has_text_side(name):
            raise ValueError("it has no text side; use an image-text model such as SigLIP 2")
        return _load_side(name, "SiglipTextModel"), transformers.AutoTokenizer.from_pretrained(name)


@torch.inference_mode()
def embed_text(texts: Sequence[str], name: str) -> np.ndarray:
    """(texts, width), not normalised, in the space of the same model's appearance features."""
    model, tokenizer = _text_side(name)
    length = getattr(model.config, "text_config", model.config).max_position_embeddings
    embed = getattr(model, "get_text_features", model)
    parts = []
    for batch in batched(texts, 64):
        # SigLIP was trained on lower case, padded to full length, and reads the last position.
        lower = [text.lower() for text in batch]
        tokens = tokenizer(
            lower, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        ids = tokens["input_ids"].to(model.device)
        parts.append(_numpy(embed(input_ids=ids).pooler_output))
    return np.concatenate(parts)
