"""The pretrained extractors on CUDA against the CPU, with small random weights and no video."""

import numpy as np
import pytest
import torch

tf = pytest.importorskip("transformers")

from vidlex.core import hub  # noqa: E402
from vidlex.video.extractors.appearance import Appearance  # noqa: E402
from vidlex.video.extractors.motion import Motion  # noqa: E402
from vidlex.video.extractors.objects import Objects  # noqa: E402

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
VISION = SMALL | {"image_size": 32, "patch_size": 16}
PIXELS = np.random.default_rng(0).integers(256, size=(8, 48, 64, 3), dtype=np.uint8)


def siglip():
    model = tf.SiglipModel(tf.SiglipConfig(text_config=SMALL, vision_config=VISION))
    return Appearance, model, tf.SiglipImageProcessor(size={"height": 32, "width": 32})


def xclip():
    mit = {"mit_hidden_size": 32, "mit_intermediate_size": 32, "mit_num_attention_heads": 2}
    config = tf.XCLIPConfig(text_config=SMALL, vision_config=VISION | mit, projection_dim=32)
    model = tf.XCLIPModel(config)
    torch.nn.init.normal_(model.mit.position_embedding)
    return Motion, model, tf.VideoMAEImageProcessor(size={"shortest_edge": 32}, crop_size=32)


def detr():
    """It has one query, so that no rounding can change the order of its detections."""
    backbone = tf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 8], depths=[1, 1])
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "num_queries": 1}
    model = tf.DetrForObjectDetection(tf.DetrConfig(backbone_config=backbone, **sizes))
    model.class_labels_classifier.bias.data[0] = 20
    return Objects, model, tf.DetrImageProcessor()


@pytest.mark.parametrize("make", [siglip, xclip, detr])
def test_an_extractor_on_cuda_agrees_with_the_cpu(make, tmp_path, monkeypatch):
    torch.manual_seed(0)
    extractor, *parts = make()
    for part in parts:
        part.save_pretrained(tmp_path)
    on_cuda = extractor(str(tmp_path))
    assert on_cuda.model.device.type == "cuda"
    monkeypatch.setattr(hub, "best_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(hub, "fast_dtype", lambda _: torch.float32)
    found, expected = on_cuda(PIXELS)["features"], extractor(str(tmp_path))(PIXELS)["features"]
    assert found.shape == expected.shape == (8, 32)
    assert torch.cosine_similarity(torch.tensor(found), torch.tensor(expected)).min() > 0.99
