"""reports/index.html: the claims of every public study, in one table."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from vidlex.core.files import write_text
from vidlex.metrics.catalogue import HEADLINE
from vidlex.models.registry import about
from vidlex.plots.figures import claims_figure
from vidlex.report.blocks import Sheet
from vidlex.report.claims import METHOD_NOTE, claims_summary, claims_table
from vidlex.report.html import document, joined
from vidlex.report.tables import counted

_CAVEAT = (
    "The models here read other features than the papers', and their data and sizes are in "
    "each study's pages. A verdict is about this setting. Toy results are never evidence."
)


def write_overview(reports: Path, studies: Mapping[str, bool]) -> None:
    """`studies` says of each whether its report is from today's code and settings."""
    parts = {name: _read_claims(reports / name / "claims.csv") for name in studies}
    parts = {name: part for name, part in parts.items() if len(part)}
    if not parts:
        return
    claims = pd.concat(parts.values())
    bases = [
        f"{', '.join(about(method).title for method in part['method'].unique())}: the {name} "
        f"study, with {part['videos'].max():,} test videos and "
        f"{counted(part['seeds'].max(), 'seed')}."
        for name, part in parts.items()
    ]
    stale = [
        f"Out of date: the code or settings of the {name} study have changed since its results "
        "were made."
        for name in parts
        if not studies[name]
    ]
    menu = {f"{name}/index.html": name for name in studies}
    for path in sorted(reports.glob("*/words.html")):
        if not (path.parent / ".gitignore").exists():  # which marks a study that is not public
            menu[f"{path.parent.name}/words.html"] = path.parent.name

    sheet, findings = Sheet(reports / "figures"), [claims_summary(claims), *bases]
    blocks = [
        sheet.opening("vidlex", "Which claims hold?", findings, [*stale, _CAVEAT], menu),
        sheet.table(claims_table(claims), "claims", METHOD_NOTE),
    ]
    drawn = claims[claims["metric"].isin(HEADLINE.values())].dropna(subset="difference")
    if len(drawn):
        plot = claims_figure(drawn.assign(method=[about(name).title for name in drawn["method"]]))
        caption = "Claims about a task's main score: differences with uncorrected 95% intervals."
        blocks.append(sheet.figure(plot, "claims", caption))
    if published := [row for name in claims["method"].unique() for row in about(name).published]:
        table = pd.DataFrame(published, columns=["Method", "Test set", "Metric", "Score", "Source"])
        apart = "From other data, features and model sizes. They do not compare with those here."
        blocks += [sheet.heading("Published figures"), sheet.table(table, "published", apart)]
    sources = {f"{n}/claims.csv": "; ".join(p[["code", "data"]].iloc[0]) for n, p in parts.items()}
    blocks.append(sheet.closing(sources | {"Rebuild": "dvc repro, of any study"}))
    body = joined(*(block.html for block in blocks))
    write_text(reports / "index.html", document(body, "vidlex", "overview"))


def _read_claims(path: Path) -> pd.DataFrame:
    numbers = ("difference", "low", "high", "p", "detectable")
    return pd.read_csv(path, keep_default_na=False, na_values={name: [""] for name in numbers})
