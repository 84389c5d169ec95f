"""A page of one study's report: its menu, its caveats, and what its public copy leaves out."""

from collections.abc import Mapping
from html import escape
from statistics import fmean

from vidlex.pipeline.study import PAGES
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import Plot
from vidlex.report.blocks import Block, Sheet, figure_html
from vidlex.report.provenance import provenance

SYNTHETIC = (
    "Synthetic data: rendered shapes with generated captions. It shows that the machinery works, "
    "and is no evidence about real video."
)


class Page(Sheet):
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.corpus = workspace.corpus()
        self.synthetic = workspace.settings.data.generate is not None
        super().__init__(workspace.output(f"figures/{name}", under="reports"))

    def header(self, question: str, *findings: str) -> Block:
        pages = self.workspace.params.grid(self.workspace.name).pages
        titles = {"index": "Summary"} | {name: PAGES[name][0] for name in pages}
        links = "".join(
            f'<a href="{name}.html"{" aria-current=page" * (name == self.name)}>{title}</a>'
            for name, title in titles.items()
        )
        site = f"vidlex · {self.workspace.name}"
        return self.opening(site, links, question, findings, self._caveats())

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

    def links(self, targets: Mapping[str, str]) -> Block:
        """Links to files beside the page. They are not copied into full/."""

        def items(prefix: str) -> str:
            return "".join(
                f'<li><a href="{prefix}{escape(path)}">{escape(path)}</a>: {escape(text)}</li>'
                for path, text in targets.items()
            )

        return Block(f"<ul>{items('../')}</ul>", f"<ul>{items('')}</ul>")

    def private_figure(self, plot: Plot, caption: str) -> Block:
        """One that shows a data set's captions. It is in the full copy alone."""
        return Block(figure_html(plot._repr_png_(), caption), "")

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
        return self.closing(provenance(self.workspace), *notes)
