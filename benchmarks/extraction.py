"""From video files to SigLIP 2's features, 8 frames a clip. Loading the model is not timed."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import torch
import transformers
from inputs import figure
from PIL import Image
from training import now

from vidlex.core.device import best_device
from vidlex.core.revisions import revision_of
from vidlex.video.extraction import Extractors
from vidlex.video.extractor import SIGLIP
from vidlex.video.stream import Stream

VIDEOS, FRAMES = 12, 8


def made_up_video(path: Path, seed: int, seconds: int = 10) -> Path:
    """H.264 at MSR-VTT's 320 by 240 and 30 frames a second: a pan across blurred colours."""
    colours = np.random.default_rng(seed).integers(256, size=(12, 48, 3), dtype=np.uint8)
    scene = np.asarray(Image.fromarray(colours).resize((320 + 60 * seconds, 240)))
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "veryfast"})
        stream.cctx.width, stream.cctx.height = 320, 240
        for left in range(0, 60 * seconds, 2):
            frame = av.VideoFrame.from_ndarray(scene[:, left : left + 320].copy(), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def _plain(dtype: torch.dtype) -> Callable[[Path], np.ndarray]:
    revision = revision_of(SIGLIP)
    model = transformers.AutoModel.from_pretrained(SIGLIP, revision=revision, dtype=dtype)
    model = model.to(best_device()).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(SIGLIP, revision=revision)

    @torch.inference_mode()
    def extract(path: Path) -> np.ndarray:
        with av.open(str(path)) as container:
            count, frames = container.streams.video[0].frames, []
            wanted = {int((k + 0.5) * count / FRAMES) for k in range(FRAMES)}
            for number, frame in zip(
                range(max(wanted) + 1), container.decode(video=0), strict=False
            ):
                if number in wanted:
                    frames.append(frame.to_ndarray(format="rgb24"))
        inputs = processor(frames, return_tensors="pt").to(model.device, dtype)
        return model.get_image_features(**inputs).pooler_output.float().cpu().numpy()

    return extract


def _rate(extract: Callable[[Path], np.ndarray], paths: list[Path]) -> tuple[float, torch.Tensor]:
    extract(paths[-1])
    start = now()
    features = np.concatenate([extract(path) for path in paths])
    return len(features) / (now() - start), torch.from_numpy(features).float()


def speed() -> Iterator[dict]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    extractors = Extractors({"frames": Stream("appearance").recipe()})
    with TemporaryDirectory() as folder:
        paths = [made_up_video(Path(folder, f"{n}.mp4"), n) for n in range(VIDEOS)]
        default, exact = _rate(_plain(torch.float32), paths[:4])
        halved, _ = _rate(_plain(torch.bfloat16), paths)
        ours, found = _rate(lambda path: extractors(path, ["frames"])["frames"]["features"], paths)
    assert torch.cosine_similarity(found[: len(exact)], exact).min() >= 0.99
    name = "PyAV, then transformers' processor and model"
    yield figure("extract", ours, default, f"{name} at their defaults", "frames/s")
    yield figure("extract_bf16", ours, halved, f"{name} in bfloat16", "frames/s")
