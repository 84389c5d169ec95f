"""The blocks that every page is made of. Text is escaped here, where it enters HTML."""

import base64
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from pathlib import Path

import pandas as pd

from vidlex.plots.figures import Plot
from vidlex.report.tables import decimals

_SHELL = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
</head>
<body class="vidlex">
{body}
</body>
</html>
"""


@dataclass
class Block:
    """HTML for a notebook to show. `public` replaces it in the copy that may be committed."""

    html: str
    public: str | None = None

    def _repr_html_(self) -> tuple[str, dict[str, str]]:
        metadata = {} if self.public is None else {"public": self.public}
        return f'<div class="vidlex">{self.html}</div>', metadata


def document(body: str, site: str) -> str:
    """A whole page that can load nothing from elsewhere. Its heading is its title."""
    headings = re.findall(r"<h1>(.*?)</h1>", body)[:1]
    return _SHELL.format(title=" · ".join([*headings, escape(site)]), body=body)


def style() -> str:
    return f"<style>{(files('vidlex.report') / 'page.css').read_text(encoding='utf-8')}</style>"


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can be taken for a spreadsheet formula."""

    def inert(cell: object) -> object:
        formula = isinstance(cell, str) and re.match(r"[=@\t\r]|[+-](?![\d.]+$)", cell)
        return f"'{cell}" if formula else cell

    return str(table.map(inert).to_csv(index=False, lineterminator="\n"))


def as_latex(table: pd.DataFrame) -> str:
    """A tabular for the booktabs package, with the digits that the page shows."""
    layout = "".join("r" if numeric else "l" for numeric in _numeric(table))
    return str(_shown(table).to_latex(index=False, escape=True, column_format=layout))


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(table[column]) for column in table]


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: object, column: str) -> str:
        if isinstance(value, float):
            return "n/a" if math.isnan(value) else f"{value:,.{decimals(column)}f}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    return pd.DataFrame({c: [text(value, c) for value in table[c].tolist()] for c in table})


def figure_html(png: bytes, caption: str) -> str:
    return (
        f'<figure><img alt="{escape(caption)}" src="{data_uri("image/png", png)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


class Sheet:
    """A page's blocks. Its figures are also saved in the folder `figures`."""

    def __init__(self, figures: Path) -> None:
        self._figures = figures
        figures.mkdir(parents=True, exist_ok=True)

    def opening(
        self, site: str, links: str, question: str, findings: Sequence[str], caveats: Sequence[str]
    ) -> Block:
        """The question, its answer, and what a reader must know before trusting it."""
        return Block(
            f"{style()}<nav><b>{escape(site)}</b>{links}</nav><h1>{escape(question)}</h1>"
            f'<div class="finding">{self.text(*findings).html}</div>'
            + f'<p class="caveat">{escape(" ".join(caveats))}</p>'
            * bool(caveats)
        )

    def text(self, *paragraphs: str) -> Block:
        return Block("".join(f"<p>{escape(text)}</p>" for text in paragraphs if text))

    def heading(self, text: str) -> Block:
        return Block(f"<h2>{escape(text)}</h2>")

    def table(
        self, table: pd.DataFrame, name: str, caption: str, download: pd.DataFrame | None = None
    ) -> Block:
        """A table with links to its numbers. The CSV is `download`, where it shows only a part."""
        kinds = [" class=number" * numeric for numeric in _numeric(table)]
        spaces = ["&nbsp;" if "interval" in column else " " for column in table]
        head = "".join(
            f"<th{kind}>{escape(column).replace('-', '&#8209;')}</th>"
            for column, kind in zip(table, kinds, strict=True)
        )
        body = "".join(
            "<tr>"
            + "".join(
                f"<td{kind}>{escape(text).replace(' ', space)}</td>"
                for text, kind, space in zip(row, kinds, spaces, strict=True)
            )
            + "</tr>"
            for row in _shown(table).itertuples(index=False)
        )
        csv = data_uri("text/csv", as_csv(table if download is None else download).encode())
        latex = data_uri("text/x-tex", as_latex(table).encode())
        return Block(
            f'<figure><div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}'
            f"</tbody></table></div><figcaption>{escape(caption)} "
            f'<a download="{name}.csv" href="{csv}">CSV</a> '
            f'<a download="{name}.tex" href="{latex}">LaTeX</a></figcaption></figure>'
        )

    def figure(self, plot: Plot, name: str, caption: str) -> Block:
        png = plot._repr_png_()
        (self._figures / f"{name}.png").write_bytes(png)
        return Block(figure_html(png, caption))

    def closing(self, facts: Mapping[str, str], *notes: str) -> Block:
        rows = "".join(f"<dt>{escape(k)}</dt><dd>{escape(v)}</dd>" for k, v in facts.items())
        return Block(f"<footer>{self.text(*notes).html}<h2>Provenance</h2><dl>{rows}</dl></footer>")
