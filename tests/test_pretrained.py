"""Tiny random models from folders need no network. With real data, the real ones run too."""

import h5py
import numpy as np
import pytest
import timm
import torch
import transformers as tf
from support import noise, write_video

from vidlex.core.corpus import Corpus, Event, Video
from vidlex.core.device import has_onednn
from vidlex.core.errors import VidlexError
from vidlex.core.revisions import revision_of
from vidlex.nn import fused
from vidlex.video.extraction import Extraction, Extractors
from vidlex.video.extractor import SIGLIP
from vidlex.video.extractors.appearance import Appearance
from vidlex.video.extractors.motion import Motion
from vidlex.video.extractors.objects import Objects
from vidlex.video.store import FeatureStore
from vidlex.video.stream import Stream

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
VISION = SMALL | {"image_size": 32, "patch_size": 16}
PIXELS = np.stack(noise(8))


def cosines(a, b):
    a, b = (torch.as_tensor(np.asarray(x)).float() for x in (a, b))
    return torch.cosine_similarity(a, b, dim=-1)


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def test_appearance_equals_the_plain_image_features(tmp_path):
    model = tf.SiglipModel(tf.SiglipConfig(text_config=SMALL, vision_config=VISION)).eval()
    processor = tf.SiglipImageProcessor(size={"height": 32, "width": 32})
    plain = model.get_image_features(**processor(list(PIXELS), return_tensors="pt")).pooler_output
    ours = Appearance(saved(tmp_path, model, processor))(PIXELS)["features"]
    assert cosines(ours, plain).min() > 0.999


@pytest.mark.parametrize("side", ["SiglipVisionModel", "SiglipTextModel"])
def test_fused_layers_equal_those_of_transformers(side, monkeypatch):
    monkeypatch.setattr(fused, "SCORES_AT_ONCE", 100)
    sizes = SMALL | {"num_hidden_layers": 2}
    if side == "SiglipVisionModel":
        config, inputs = tf.SiglipVisionConfig(**VISION | sizes), torch.randn(7, 3, 32, 32)
    else:
        config, inputs = tf.SiglipTextConfig(**sizes), torch.randint(100, (7, 9))
    model = getattr(tf, side)(config).eval()
    for weight in model.parameters():
        weight += torch.randn(weight.shape) * 0.1
    plain = model(inputs).last_hidden_state
    fused.fuse(model)
    assert isinstance(model.encoder.layers[1], fused.FusedLayer) == has_onednn(inputs.device)
    torch.testing.assert_close(model(inputs).last_hidden_state, plain, atol=1e-4, rtol=1e-4)


def test_appearance_from_a_timm_model(tmp_path):
    from PIL import Image

    model = timm.create_model("resnet10t").eval()
    timm.models.save_for_hf(model, tmp_path, safe_serialization=True)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    inputs = torch.stack([transform(Image.fromarray(frame)) for frame in PIXELS])
    plain = model.forward_head(model.forward_features(inputs), pre_logits=True)
    assert cosines(Appearance(str(tmp_path))(PIXELS)["features"], plain).min() > 0.999


def test_motion_rows_average_to_the_video_embedding(tmp_path):
    mit = {"mit_hidden_size": 32, "mit_intermediate_size": 32, "mit_num_attention_heads": 2}
    config = tf.XCLIPConfig(text_config=SMALL, vision_config=VISION | mit, projection_dim=32)
    model = tf.XCLIPModel(config).eval()
    torch.nn.init.normal_(model.mit.position_embedding)
    processor = tf.VideoMAEImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    plain = model.get_video_features(**processor(list(PIXELS), return_tensors="pt")).pooler_output
    motion = Motion(saved(tmp_path, model, processor))
    assert cosines(motion(PIXELS)["features"].mean(0), plain[0]) > 0.999
    assert motion(PIXELS[:2])["frame"].tolist() == [0] * 4 + [1] * 4
    with pytest.raises(VidlexError, match="takes a DETR model"):
        Objects(str(tmp_path))


@pytest.mark.parametrize(("favoured", "count"), [(1, 8), (2, 0)])
def test_objects_are_confident_detections_and_may_be_none(tmp_path, favoured, count):
    backbone = tf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 8], depths=[1, 1])
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "num_queries": 4}
    labels = {"id2label": {0: "cat", 1: "person"}, "label2id": {"cat": 0, "person": 1}}
    model = tf.DetrForObjectDetection(tf.DetrConfig(backbone_config=backbone, **sizes, **labels))
    model.class_labels_classifier.bias[favoured] = 20  # class 2 is "no object"
    recipe = Stream("objects", saved(tmp_path / "m", model, tf.DetrImageProcessor())).recipe()
    rows = Extractors({"o": recipe})(write_video(tmp_path / "a.mp4"), ["o"])["o"]
    assert (rows["features"].shape, rows["box"].shape) == ((count, 32), (count, 4))
    assert rows["person"].sum() == count


def test_pickled_weights_are_not_opened(tmp_path):
    model = tf.SiglipModel(tf.SiglipConfig(text_config=SMALL, vision_config=VISION))
    saved(tmp_path, model.config, tf.SiglipImageProcessor())
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(VidlexError, match=r"Cannot load the model .*safetensors"):
        Appearance(str(tmp_path))


def test_real_siglip_agrees_with_the_published_features(real):
    extractors = Extractors({"a": Stream("appearance").recipe()})
    with h5py.File(real / "msrvtt/siglip2.h5") as file:
        for video in np.random.default_rng(0).choice(sorted(file), 10, replace=False):
            ours = extractors(real / f"msrvtt/videos/{video}.mp4", ["a"])["a"]["features"]
            # The file is from bfloat16, whose rounding takes an odd frame to 0.98 of float32's.
            assert cosines(ours, file[video]).mean() >= 0.99, video


@pytest.mark.usefixtures("real")
def test_real_text_embeddings_share_the_appearance_space(tmp_path):
    colours = {"red": (230, 20, 20), "green": (20, 200, 20), "blue": (20, 20, 230)}
    frames = np.stack([np.full((48, 64, 3), rgb, np.uint8) for rgb in colours.values()])
    corpus = Corpus([Video("v", "train", [Event([f"A plain {name} image" for name in colours])])])
    job = Extraction({"text": Stream("text")}, tmp_path, tmp_path / "cache")
    job.write(job.compute(corpus), tmp_path)
    texts = FeatureStore(tmp_path / "text")["v"]["features"]
    images = Appearance(SIGLIP, revision_of(SIGLIP))(frames)["features"]
    assert cosines(texts[:, None], images[None]).argmax(1).tolist() == [0, 1, 2]
