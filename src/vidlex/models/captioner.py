"""What a clip captioner is made from. docs/new-method.md shows a new one."""

from typing import Any

from vidlex.core.tasks import CAPTIONS
from vidlex.data.outputs import coco_results
from vidlex.models.method import Method, StudyData
from vidlex.training.captioner import Captioner
from vidlex.training.captioning import Likelihood, Split, generate
from vidlex.training.config import DecodingConfig, TrainingConfig
from vidlex.training.features import ClipFeatures, Reading
from vidlex.training.packing import Packed

__all__ = ["CaptionMethod", "Captioner", "Packed", "Reading", "read_splits"]


def read_splits(data: StudyData, *splits: str) -> list[Split]:
    """Each split's clips, with their features on the device."""
    clips = [data.clips[split] for split in splits]
    return list(zip(clips, ClipFeatures.load(data.stores, data.device, *clips), strict=True))


class CaptionMethod(Method):
    """Trains a `Captioner` on the likelihood of the captions, and decodes by beam search."""

    task = CAPTIONS
    Training = TrainingConfig

    def objective(self, model: Any, training: TrainingConfig, data: StudyData) -> Likelihood:
        train, val = read_splits(data, "train", "val")
        return Likelihood(model, training, train, val)

    def outputs(self, model: Any, training: DecodingConfig, data: StudyData, split: str) -> Any:
        [(clips, features)] = read_splits(data, split)
        return coco_results(clips, generate(model, features, training.beam))
