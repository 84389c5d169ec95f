"""reports/index.html: every claim in one table, from the committed files of the real studies."""

from html import escape
from importlib.resources import files
from pathlib import Path

import pandas as pd

from vidlex.core.files import write_text
from vidlex.plots.figures import claims_figure
from vidlex.report.blocks import Sheet, document
from vidlex.report.claims import METHOD_NOTE, NAMES, claims_summary, claims_table
from vidlex.report.tables import counted

STUDIES = {"msrvtt": ["rsfd", "hmn", "hgr"], "uca": ["vltint"]}  # and whose claims each tests


def write_overview(reports: Path) -> None:
    """The page depends on those files alone, so a run of the toy study leaves it as it is."""
    paths = {name: path for name in STUDIES if (path := reports / name / "claims.csv").exists()}
    if not paths:
        return
    parts = {name: pd.read_csv(path) for name, path in paths.items()}
    parts = {name: part[part["method"].isin(STUDIES[name])] for name, part in parts.items()}
    measured = pd.concat(parts.values())
    table = claims_table(measured, every=True)
    bases = [
        f"{', '.join(NAMES[method] for method in part['method'].unique())}: the {name} study, with "
        f"{part['videos'].iloc[0]:,} test videos and {counted(part['seeds'].iloc[0], 'seed')}."
        for name, part in parts.items()
        if len(part)
    ]
    caveat = (
        "The models here read other features than the papers', and their data and sizes are in "
        "each study's pages. A verdict is about this setting. Toy results are never evidence."
    )
    pages = [f"{name}/index.html" for name in paths]
    pages += [f"{p.parent.name}/{p.name}" for p in sorted(reports.glob("*/words.html"))]
    links = "".join(f'<a href="{escape(p)}">{escape(p.partition("/")[0])}</a>' for p in pages)

    sheet, question = Sheet(reports / "figures"), "Which of the four papers' claims hold?"
    blocks = [
        sheet.opening("vidlex", links, question, [claims_summary(table), *bases], [caveat]),
        sheet.table(table, "claims", METHOD_NOTE),
    ]
    if len(drawn := measured[measured["metric"].isin(["CIDEr", "rsum"])]):
        plot = claims_figure(drawn.assign(method=drawn["method"].map(NAMES)))
        caption = (
            "The claims about a task's main score: differences with uncorrected 95% intervals."
        )
        blocks.append(sheet.figure(plot, "claims", caption))
    with (files("vidlex.report") / "published.csv").open(encoding="utf-8") as file:
        published = pd.read_csv(file)
    apart = "From other data, features and model sizes. They do not compare with the scores here."
    sources = {
        f"{name}/claims.csv": "; ".join(part[["code", "data"]].iloc[0])
        for name, part in parts.items()
        if len(part)
    }
    blocks += [
        sheet.heading("Published figures"),
        sheet.table(published, "published", apart),
        sheet.closing(sources | {"Rebuild": "dvc repro, of any study"}),
    ]
    write_text(reports / "index.html", document("".join(b.html for b in blocks), "vidlex"))
