"""The blocks of a report page. Text is escaped here, where it enters HTML."""

import base64
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from statistics import fmean

import pandas as pd

from vidlex.report.figures import Plot
from vidlex.report.provenance import provenance
from vidlex.report.tables import decimals
from vidlex.study.params import PAGES
from vidlex.study.workspace import Workspace

SYNTHETIC = (
    "Synthetic data: rendered shapes with generated captions. It shows that the machinery works, "
    "and is no evidence about real video."
)


@dataclass
class Block:
    """HTML for a notebook to show. `public` replaces it in the copy that may be committed."""

    html: str
    public: str | None = None

    def _repr_html_(self) -> tuple[str, dict[str, str]]:
        metadata = {} if self.public is None else {"public": self.public}
        return f'<div class="vidlex">{self.html}</div>', metadata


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


def _cell(value: object, column: str) -> str:
    if isinstance(value, float):
        text = "n/a" if math.isnan(value) else f"{value:,.{decimals(column)}f}"
    else:
        text = f"{value:,}" if isinstance(value, int) else str(value)
    return escape(text).replace(" ", "&nbsp;") if "interval" in column else escape(text)


def _figure(png: bytes, caption: str) -> str:
    return (
        f'<figure><img alt="{escape(caption)}" src="{data_uri("image/png", png)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


class Page:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.corpus = workspace.corpus()
        self.synthetic = workspace.settings.data.generate is not None
        self._figures = workspace.output(f"figures/{name}", under="reports")
        self._figures.mkdir()

    def header(self, question: str, *findings: str) -> Block:
        """The question, its answer, and what a reader must know before trusting it."""
        pages = self.workspace.params.grid(self.workspace.name).pages
        titles = {"index": "Summary"} | {name: PAGES[name][0] for name in pages}
        links = "".join(
            f'<a href="{name}.html"{" aria-current=page" * (name == self.name)}>{title}</a>'
            for name, title in titles.items()
        )
        answer = "".join(f"<p>{escape(finding)}</p>" for finding in findings)
        caveats = escape(" ".join(self._caveats()))
        return Block(
            f"{style()}<nav><b>vidlex · {escape(self.workspace.name)}</b>{links}</nav>"
            f'<h1>{escape(question)}</h1><div class="finding">{answer}</div>'
            + f'<p class="caveat">{caveats}</p>'
            * bool(caveats)
        )

    def _caveats(self) -> list[str]:
        if self.synthetic:
            return [SYNTHETIC]
        counts = self.corpus.coverage()
        parts = [f"{c['videos']:,} of {c['listed videos']:,} {name}" for name, c in counts.items()]
        subset = f"A subset: {', '.join(parts)} videos. Scores compare only on these same clips."
        partial = any(c["videos"] < c["listed videos"] for c in counts.values())
        return [subset] * partial + self._few_frames() + self.corpus.notes

    def _few_frames(self) -> list[str]:
        """A warning if training clips have fewer frames than test clips, as in a thinned copy."""
        means = {}
        for name, stream in self.workspace.settings.features.items():
            if stream.extractor == "appearance":
                store = self.workspace.stores([name])[name]
                for split in ("train", "test"):
                    means[split] = fmean(store.clip_rows(c)[1] for c in self.corpus.clips(split))
        if not means or means["train"] > 0.8 * means["test"]:
            return []
        return [
            f"Training clips give only {means['train']:.1f} frames on average, and test clips "
            f"{means['test']:.1f}."
        ]

    def text(self, *paragraphs: str) -> Block:
        return Block("".join(f"<p>{escape(text)}</p>" for text in paragraphs if text))

    def heading(self, text: str) -> Block:
        return Block(f"<h2>{escape(text)}</h2>")

    def links(self, targets: Mapping[str, str]) -> Block:
        """Links to files beside the page. They are not copied into full/."""

        def items(prefix: str) -> str:
            return "".join(
                f'<li><a href="{prefix}{escape(path)}">{escape(path)}</a>: {escape(text)}</li>'
                for path, text in targets.items()
            )

        return Block(f"<ul>{items('../')}</ul>", f"<ul>{items('')}</ul>")

    def table(
        self, table: pd.DataFrame, name: str, caption: str, download: pd.DataFrame | None = None
    ) -> Block:
        """A table with a link to its numbers, or to `download` where it shows only a part."""
        kinds = [" class=number" * pd.api.types.is_numeric_dtype(table[c]) for c in table.columns]
        head = "".join(
            f"<th{k}>{escape(c).replace('-', '&#8209;')}</th>"
            for c, k in zip(table.columns, kinds, strict=True)
        )
        body = "".join(
            "<tr>"
            + "".join(
                f"<td{kind}>{_cell(value, column)}</td>"
                for value, column, kind in zip(row, table.columns, kinds, strict=True)
            )
            + "</tr>"
            for row in table.itertuples(index=False)
        )
        csv = data_uri("text/csv", as_csv(table if download is None else download).encode())
        return Block(
            f'<figure><div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}'
            f"</tbody></table></div><figcaption>{escape(caption)} "
            f'<a download="{name}.csv" href="{csv}">CSV</a></figcaption></figure>'
        )

    def figure(self, plot: Plot, name: str, caption: str) -> Block:
        png = plot._repr_png_()
        (self._figures / f"{name}.png").write_bytes(png)
        return Block(_figure(png, caption))

    def private_figure(self, plot: Plot, caption: str) -> Block:
        """One that shows a data set's captions. It is in the full copy alone."""
        return Block(_figure(plot._repr_png_(), caption), "")

    def restricted(self, full: str, public: str = "", note: bool = True) -> Block:
        """HTML that shows a data set's frames or captions, and what may stand in for it."""
        if self.synthetic:
            return Block(full)
        notice = (
            "This copy shows none of the data set's frames or captions. The pipeline also writes "
            f"reports/{self.workspace.name}/full/{self.name}.html, which does."
        )
        return Block(full, f'<p class="caveat">{escape(notice)}</p>' * note + public)

    def footer(self, *notes: str) -> Block:
        facts = "".join(
            f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>"
            for name, value in provenance(self.workspace).items()
        )
        return Block(
            f"<footer>{self.text(*notes).html}<h2>Provenance</h2><dl>{facts}</dl></footer>"
        )
