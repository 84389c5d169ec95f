"""A packaged captioner's model card. Every figure in it is computed."""

from vidlex.metrics.coco import METRICS
from vidlex.pipeline.results import BASELINE, Results
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace
from vidlex.report.provenance import code_version
from vidlex.report.tables import decimals

_COLUMNS = [*METRICS, "LFT recall", "UMT recall", "distinct words", "bad endings"]
_CARD = """# Model card

A video captioner of {parameters:,} weights, which writes one short sentence about a clip. It is
the `{variant}` variant of vidlex's `best` method, and reads the features of {extractors}.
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


def model_card(workspace: Workspace, run: Run, variant: str) -> str:
    results, counts = (
        Results.load(workspace.input("scores/results.json")),
        workspace.corpus().coverage(),
    )
    rows = [["System", *_COLUMNS], ["---"] * (1 + len(_COLUMNS))]
    systems = {"This model": ("best", variant), "Nearest training clip": (BASELINE, "nearest")}
    for name, key in systems.items():
        system = results.runs(key)[0]
        rows.append([name, *(f"{system.value(m):.{decimals(m)}f}" for m in _COLUMNS)])
    return _CARD.format(
        parameters=run.trained["parameters"],
        variant=variant,
        extractors=" and ".join(f"`{r['model'] or name}`" for name, r in run.recipes.items()),
        code=code_version(workspace.root),
        study=workspace.name,
        captions=counts["train"]["captions"],
        credit=_CREDITS.get(workspace.settings.data.layout, ""),
        words=len(run.model.vocabulary.counts),
        table="\n".join(f"| {' | '.join(row)} |" for row in rows),
        **{split: count["clips"] for split, count in counts.items()},
    )
