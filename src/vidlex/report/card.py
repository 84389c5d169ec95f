"""A packaged captioner's model card. Every figure in it is computed."""

from vidlex.metrics.coco import METRICS
from vidlex.pipeline.run import Run
from vidlex.report.evidence import Evidence
from vidlex.report.provenance import shown
from vidlex.report.tables import decimals

_COLUMNS = [*METRICS, "LFT recall", "UMT recall", "distinct words", "bad endings"]
_CARD = """# Model card

A video captioner of {parameters:,} weights, which writes one short sentence about a clip. It is
vidlex's `{arm}`, and reads the features of {extractors}.
Made by {code}.

## Data

The `{study}` study: {captions:,} captions of {train:,} training clips, with the weights chosen on
{val:,} validation clips. {credit}
The files hold weights and a list of {words:,} words with their counts. They hold no caption.

## Scores

On {test:,} test clips, at one seed, times 100. They compare only with scores on the same clips.

{table}

## Limits

- It knows only the subjects and the language of its training clips, and has no way to say that it
  does not know. For anything else it still writes a confident sentence.
- It sees a few frames, in no order, and hears nothing. Actions are often guessed from the scene.
- It prefers common words, and often gets a detail wrong.
- It guesses people's gender and age as its training captions do. Their biases and any offensive
  words carry over, and have not been audited.

## Terms

For research only, and under the terms of the training data. Do not use it to decide anything about
a person, or where someone depends on the caption being right.
"""
_CREDITS = {"msrvtt": "The data is from MSR-VTT (Xu, Mei, Yao and Rui, CVPR 2016)."}


def model_card(evidence: Evidence, run: Run, arm: str) -> str:
    results, counts = evidence.results, evidence.workspace.corpus().coverage()
    rows = [["System", *_COLUMNS], ["---"] * (1 + len(_COLUMNS))]
    systems = {"This model": arm, "Nearest training clip": "baseline/nearest"}
    for name, key in systems.items():
        system = results.runs(key)[0]
        rows.append([name, *(f"{system.value(m):.{decimals(m)}f}" for m in _COLUMNS)])
    return _CARD.format(
        parameters=run.trained["parameters"],
        arm=arm,
        extractors=" and ".join(
            f"`{shown(r['model'] or name)}`" for name, r in run.recipes.items()
        ),
        code=evidence.record(arm).code,
        study=evidence.study.name,
        captions=counts["train"]["captions"],
        credit=_CREDITS.get(evidence.study.data.layout, ""),
        words=len(run.model.vocabulary.counts),
        table="\n".join(f"| {' | '.join(row)} |" for row in rows),
        **{split: count["clips"] for split, count in counts.items()},
    )
