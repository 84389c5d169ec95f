"""The command line: a thin layer over the public functions. Imports wait until they are needed."""

import io
import json
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import vidlex
from vidlex.core.errors import SomeVideosFailed, VidlexError, some
from vidlex.pipeline.project import use_project_code

app = typer.Typer(
    help="Caption, describe and search videos; score captions, audit data and run a study.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Study = Annotated[str | None, typer.Option(help="By default, the one whose folder this is.")]
References = Annotated[list[Path], typer.Argument(help="Files of reference captions.")]
Subset = Annotated[bool, typer.Option("--subset", help="Skip clips that have no prediction.")]
Train = Annotated[
    list[Path] | None, typer.Option(help="Training captions, which add the long-tail metrics.")
]
Paragraph = Annotated[
    bool, typer.Option("--paragraph", help="Score each video's sentences as one text.")
]
Normalisation = Annotated[
    str | None, typer.Option(help="Of paragraphs: letters (the default) or punctuation.")
]


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def _print_scores(scores: dict[str, float]) -> None:
    width = max(16, *map(len, scores))
    for metric, value in scores.items():
        print(f"{metric:<{width}}{value:8.{0 if isinstance(value, int) else 2}f}")


def _print_signature(signature: str, as_json: bool) -> None:
    """Beside JSON it goes to standard error, and only if the scoring was not the usual one."""
    from vidlex.metrics import coco

    if not as_json:
        print(signature)
    elif signature != coco.signature():
        print(signature, file=sys.stderr)


def _print_videos(
    work: Callable[[], list[dict]], line: str, as_json: bool, most: int | None = None
) -> None:
    """Print what succeeded, and then fail if some videos could not be read."""
    failure = None
    try:
        results = work()
    except SomeVideosFailed as error:
        results, failure = error.results, error
    if as_json:
        _print_json(results[:most])
    else:
        for result in results[:most]:
            print(line.format(**result))
    if failure:
        raise failure


@app.command()
def score(
    predictions: Path,
    references: References,
    subset: Subset = False,
    train: Train = None,
    paragraph: Paragraph = False,
    normalisation: Normalisation = None,
    as_json: Json = False,
) -> None:
    """Score captions against references, from JSON, tables or `id<TAB>caption` lines."""
    scores = vidlex.score(
        predictions,
        *references,
        subset=subset,
        train=train,
        paragraph=paragraph,
        normalisation=normalisation,
    )
    (_print_json if as_json else _print_scores)(scores)
    _print_signature(scores.signature, as_json)


@app.command()
def compare(
    a: Path,
    b: Path,
    references: References,
    subset: Subset = False,
    train: Train = None,
    paragraph: Paragraph = False,
    normalisation: Normalisation = None,
    as_json: Json = False,
) -> None:
    """Test whether system B differs from system A, by a paired bootstrap over videos."""
    results = vidlex.compare(
        a,
        b,
        *references,
        subset=subset,
        train=train,
        paragraph=paragraph,
        normalisation=normalisation,
    )
    _print_signature(results.signature, as_json)
    if as_json:
        return _print_json(results)
    print(f"{'':<16}{'A':>8}{'B':>8}{'B - A':>8}{'95% interval':>20}{'p':>8}")
    for metric, row in results.items():
        figures = f"{row['a']:8.2f}{row['b']:8.2f}{row['difference']:+8.2f}"
        if row["p"] is None:
            print(f"{metric:<16}{figures}{'too few videos to say':>28}")
        else:
            interval = "{:+.2f} to {:+.2f}".format(*row["interval"])
            print(f"{metric:<16}{figures}{interval:>20}{row['p']:8.3f}")


@app.command()
def check(folder: Path, as_json: Json = False) -> None:
    """Audit a data set's captions, videos, features and splits. Exit with 1 if it is unusable."""
    report = vidlex.check(folder)
    (_print_json if as_json else _print_audit)(report)
    if not report["usable"]:
        raise VidlexError(f"{folder} cannot be used for a study. {report['error']}")


def _print_audit(report: dict[str, Any]) -> None:
    print(f"Layout: {report['layout']}", *report["notes"], sep="\n")
    for split, counts in report["counts"].items():
        print(f"{split}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    groups = defaultdict(list)
    for finding in report["repairs"] + report["problems"]:
        detail = f" ({finding['detail']})" if finding["detail"] else ""
        groups[finding["kind"], finding["action"]].append(f"\n  {finding['item']}{detail}")
    for (kind, action), items in groups.items():
        print(f"\n{kind}: {len(items):,} {action}{some(items, 30)}")
    if groups:
        print("\n--json lists every item.")
    elif report["usable"]:
        print("No faults found.")


@app.command()
def caption(
    videos: Annotated[list[Path], typer.Argument(help="Video files, or folders of them.")],
    model: Annotated[
        Path | None, typer.Option(help="A run's folder. By default, the included captioner.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Caption videos. A bad file is named, the rest are captioned, and the exit code is 1."""
    _print_videos(lambda: vidlex.caption(*videos, model=model), "{video}\t{caption}", as_json)


@app.command()
def describe(
    video: Path,
    model: Annotated[Path, typer.Option(help="A paragraph model's run folder.")],
    events: Annotated[
        Path | None, typer.Option(help="Event times. By default, each shot is an event.")
    ] = None,
    subtitles: Annotated[Path | None, typer.Option(help="A WebVTT file to write.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the subtitles if they exist.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a paragraph about a video, with a sentence for each event."""
    work = partial(
        vidlex.describe, video, model=model, events=events, subtitles=subtitles, overwrite=overwrite
    )
    _print_videos(work, "{timestamp[0]:.2f}\t{timestamp[1]:.2f}\t{sentence}", as_json)


@app.command()
def search(
    query: str,
    folder: Path,
    model: Annotated[
        Path | None, typer.Option(help="A retrieval run's folder. By default, SigLIP 2.")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Print only the best few.")] = None,
    as_json: Json = False,
) -> None:
    """Rank a folder's videos by how well they match a sentence. Only new files are indexed."""
    _print_videos(lambda: vidlex.search(query, folder, model), "{score:.3f}\t{video}", as_json, top)


@app.command()
def evaluate(
    model: Annotated[Path, typer.Argument(help="A retrieval run's folder.")],
    study: Annotated[str, typer.Argument(help="A study whose features and vocabulary are built.")],
    as_json: Json = False,
) -> None:
    """Test a retrieval run on the test clips of any study, such as another data set's."""
    (_print_json if as_json else _print_scores)(vidlex.evaluate(model, study))


@app.command()
def init(
    folder: Annotated[
        Path | None, typer.Argument(help="With --study, by default this one.")
    ] = None,
    study: Annotated[str | None, typer.Option(help="A study to make ready to run.")] = None,
    like: Annotated[str, typer.Option(help="The study that a new one is copied from.")] = "own",
) -> None:
    """Lay out a new project, with its code, notebooks, git and DVC, or add a study to one."""
    if not (folder or study):
        raise VidlexError("Give a folder for a new project, or --study NAME for a new study here.")
    print(f"Ready. Run `dvc repro` in {vidlex.init(folder or '.', study, like)}.")


@app.command()
def sweep(
    study: Study = None,
    address: Annotated[
        str | None, typer.Option(help="A Ray cluster's host:port. By default, this machine.")
    ] = None,
    threads: Annotated[int, typer.Option(help="Cores for each run.")] = 1,
    gpus: Annotated[
        float | None, typer.Option(help="Share of a GPU for each run: 0.25, if there are any.")
    ] = None,
) -> None:
    """Do what `dvc repro` does, with extraction and training side by side on Ray."""
    vidlex.sweep(address, threads, gpus, study)


@app.command()
def plan(
    study: Study = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the plans, and write none.")
    ] = False,
) -> None:
    """Check a study, and write down all that each of its steps depends on. dvc.yaml calls this."""
    from vidlex.commands import stage

    if as_json:
        return _print_json(stage.plans(study))
    stage.plan(study)


@app.command()
def stage(
    step: Annotated[str, typer.Argument(help="Such as features, or train/rsfd/both-1.")],
    study: Study = None,
) -> None:
    """Execute the notebook of one step of a study. dvc.yaml calls this."""
    from vidlex.commands import stage

    stage.stage(step, study)


def main() -> None:
    if sys.argv[1:2] in (["plan"], ["stage"], ["sweep"]):
        use_project_code()
        # jsonschema does without this checker of addresses, which takes a second to import.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except VidlexError as error:
        sys.exit(f"Error: {error}")
