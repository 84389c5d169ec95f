"""The blocks that every page is made of."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from vidlex.plots.figures import Plot
from vidlex.report.html import blocks, data_uri
from vidlex.report.tables import decimals


@dataclass
class Block:
    """HTML for a notebook to show. `public` replaces it in the copy that may be committed."""

    html: Markup
    public: Markup | None = None

    def _repr_html_(self) -> tuple[str, dict[str, str]]:
        metadata = {} if self.public is None else {"public": _styled(self.public)}
        return _styled(self.html), metadata


def _styled(html: Markup) -> str:
    return str(blocks.block(html))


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


def figure_html(png: bytes, caption: str) -> Markup:
    html: Markup = blocks.figure(data_uri("image/png", png), caption)
    return html


class Sheet:
    """A page's blocks. Its figures are also saved in the folder `figures`."""

    def __init__(self, figures: Path) -> None:
        self._figures = figures
        figures.mkdir(parents=True, exist_ok=True)

    def opening(
        self,
        site: str,
        question: str,
        findings: Sequence[str],
        caveats: Sequence[str],
        menu: Mapping[str, str] | None = None,
        current: str = "",
    ) -> Block:
        """The question, its answer, and what a reader must know before trusting it."""
        return Block(blocks.opening(site, menu or {}, current, question, findings, caveats))

    def text(self, *paragraphs: str) -> Block:
        return Block(blocks.text(paragraphs))

    def heading(self, text: str) -> Block:
        return Block(blocks.heading(text))

    def table(
        self, table: pd.DataFrame, name: str, caption: str, download: pd.DataFrame | None = None
    ) -> Block:
        """A table with links to its numbers. The CSV is `download`, where it shows only a part."""
        rows = _shown(table).itertuples(index=False)
        csv = data_uri("text/csv", as_csv(table if download is None else download).encode())
        latex = data_uri("text/x-tex", as_latex(table).encode())
        return Block(blocks.table(list(table), _numeric(table), rows, caption, name, csv, latex))

    def figure(self, plot: Plot, name: str, caption: str) -> Block:
        png = plot._repr_png_()
        (self._figures / f"{name}.png").write_bytes(png)
        return Block(figure_html(png, caption))

    def closing(self, facts: Mapping[str, str], *notes: str) -> Block:
        return Block(blocks.closing(facts, notes))
