"""The things that a frozen DETR finds in each frame."""

import numpy as np
import torch
import transformers

from vidlex.core.hub import load_frozen, loading
from vidlex.video.extractors.tensors import as_numpy, model_inputs
from vidlex.video.rows import Extractor, Rows

DETECTOR_SIZE = {"shortest_edge": 320, "longest_edge": 640}
MIN_SCORE, MOST_OBJECTS = 0.5, 10  # for each keyframe


def load(name: str, revision: str) -> Extractor:
    return Objects(name, revision)


class Objects:
    """DETR's confident detections, each with its decoder state, label, score and box.

    A box is centre x, centre y, width and height, as shares of the frame. `person` marks people.
    """

    def __init__(self, name: str, revision: str | None = None) -> None:
        with loading(name):
            config = transformers.AutoConfig.from_pretrained(name, revision=revision)
            if config.model_type != "detr":
                raise ValueError("the objects extractor takes a DETR model")
            self.model = load_frozen(transformers.DetrForObjectDetection, name, revision)
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                name, revision=revision
            )

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> Rows:
        inputs = model_inputs(self.processor, self.model, pixels, size=DETECTOR_SIZE)
        found = self.model(pixel_values=inputs.contiguous(memory_format=torch.channels_last))
        scores, labels = found.logits.float().softmax(-1)[..., :-1].max(-1)  # last: "no object"
        best, queries = scores.topk(min(MOST_OBJECTS, scores.shape[1]))  # (frames, most)
        frame, rank = (best >= MIN_SCORE).nonzero(as_tuple=True)
        kept = frame, queries[frame, rank]
        label = labels[kept].cpu().numpy()
        return {
            "features": as_numpy(found.last_hidden_state[kept]),
            "frame": frame.cpu().numpy(),
            "label": label,
            "person": label == self.model.config.label2id.get("person", -1),
            "score": as_numpy(scores[kept]),
            "box": as_numpy(found.pred_boxes[kept]),
        }
