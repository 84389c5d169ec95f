"""The table of extractors: all that other code needs to know of one, without importing it."""

from dataclasses import dataclass

from vidlex.core.errors import VidlexError

SIGLIP = "google/siglip2-base-patch16-224"


@dataclass(frozen=True)
class Kind:
    module: str  # whose code makes the rows
    model: str | None = None  # the default, for an extractor that takes one
    frames: int = 8  # sampled from each clip, by default
    reads_frames: bool = True
    reads_captions: bool = False
    detects: bool = False  # its rows are things in a frame, not frames
    embeds_images: bool = False  # its model's text side, if it has one, shares the rows' space
    hub_owner: str | None = None  # of a model that is named without one


EXTRACTORS = {
    "appearance": Kind(
        "vidlex.video.extractors.appearance", SIGLIP, embeds_images=True, hub_owner="timm"
    ),
    "motion": Kind("vidlex.video.extractors.motion", "microsoft/xclip-base-patch32"),
    "objects": Kind(
        "vidlex.video.extractors.objects", "facebook/detr-resnet-50", frames=2, detects=True
    ),
    "text": Kind("vidlex.video.extractors.text", SIGLIP, reads_frames=False, reads_captions=True),
    "scene": Kind("vidlex.video.extractors.scene"),
    "blobs": Kind("vidlex.video.extractors.blobs"),
    "regions": Kind("vidlex.video.extractors.regions", frames=2, detects=True),
}
IMPORTED = Kind("vidlex.video.imported", reads_frames=False)


def kind_of(extractor: str | None) -> Kind:
    """None stands for a stream that is only a file of features."""
    if extractor is None:
        return IMPORTED
    if extractor not in EXTRACTORS:
        raise VidlexError(f"There is no extractor {extractor!r}, only {', '.join(EXTRACTORS)}.")
    return EXTRACTORS[extractor]
