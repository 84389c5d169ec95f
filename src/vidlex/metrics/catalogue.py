"""What a study measures for each task, and the baselines that it scores beside the arms."""

from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.text.frequency import CLASSES

_COCO = ("BLEU-4", "METEOR", "ROUGE-L", "CIDEr")
_RANKS = ("R@1", "R@5", "R@10", "MnR")

# Those that have an interval, so that a claim can be about them.
METRICS_OF = {
    CAPTIONS: (
        *_COCO,
        *(f"{name} {kind}" for name in CLASSES for kind in ("recall", "precision")),
        "novel captions",
        "bad endings",
    ),
    RETRIEVAL: ("rsum", *(f"{way}_{name}" for way in ("t2v", "v2t") for name in _RANKS)),
    PARAGRAPHS: (*_COCO, "Div@2", "R@4"),
}
LOWER_IS_BETTER = ("bad endings", "t2v_MnR", "v2t_MnR", "R@4")
HEADLINE = {CAPTIONS: "CIDEr", RETRIEVAL: "rsum", PARAGRAPHS: "CIDEr"}  # by which to choose

BASELINE = "baseline"  # stands in the place of a method's name
BASELINES_OF = {
    CAPTIONS: {
        "commonest": "Commonest caption",
        "nearest": "Nearest neighbour",
        "shuffled": "Shuffled video",
    },
    RETRIEVAL: {
        "chance": "Random scores",
        "untrained": "Untrained, mean of frames",
        "untrained_focused": "Untrained, frames weighted",
    },
    PARAGRAPHS: {
        "constant_paragraph": "Constant paragraph",
        "shuffled_paragraph": "Shuffled video",
    },
}
