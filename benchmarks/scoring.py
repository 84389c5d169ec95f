"""The four caption metrics for 18 runs of 1,000 clips, each with 20 references."""

from collections.abc import Iterator
from random import Random
from time import perf_counter

from inputs import figure
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from vidlex.data.toy.language import describe
from vidlex.data.toy.story import draw_story
from vidlex.metrics.coco import coco_measures

RUNS, PEER_RUNS = 18, 2  # the peer shares nothing between calls, so two give its rate


def _pycocoevalcap(captions: list[str], references: list[list[str]]) -> list[float]:
    tokenize = PTBTokenizer().tokenize
    truths = tokenize({n: [{"caption": text} for text in g] for n, g in enumerate(references)})
    output = tokenize({n: [{"caption": text}] for n, text in enumerate(captions)})
    others = (scorer().compute_score(truths, output)[0] for scorer in (Meteor, Rouge, Cider))
    return [Bleu().compute_score(truths, output, verbose=0)[0][3], *others]


def speed() -> Iterator[dict]:
    rng = Random(0)
    stories = [draw_story(rng, 1) for _ in range(1000)]
    references = [[describe(story, 0, rng).text for _ in range(20)] for story in stories]
    # Every other caption is of a wrong clip, so that runs seldom agree.
    runs = [
        [describe(rng.choice([story, rng.choice(stories)]), 0, rng).text for story in stories]
        for _ in range(RUNS)
    ]
    start = perf_counter()
    theirs = [_pycocoevalcap(run, references) for run in runs[:PEER_RUNS]]
    middle = perf_counter()
    ours = coco_measures(runs, references)
    rates = RUNS / (perf_counter() - middle), PEER_RUNS / (middle - start)
    for measures, values in zip(ours, theirs, strict=False):
        pairs = zip(measures.values(), values, strict=True)
        assert all(abs(measure.value - 100 * value) < 1e-6 for measure, value in pairs)
    yield figure("score", *rates, "pycocoevalcap, called once a run", "runs/s")
