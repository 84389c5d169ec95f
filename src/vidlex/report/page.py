"""A page of one study's report: its menu, its caveats, and what its public copy leaves out."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from markupsafe import Markup

from vidlex.models.registry import about
from vidlex.pipeline.stage import Stage
from vidlex.pipeline.study import Study
from vidlex.plots.figures import Plot
from vidlex.report.blocks import Block, Sheet, figure_html
from vidlex.report.evidence import Evidence
from vidlex.report.html import blocks, joined
from vidlex.report.provenance import provenance

SYNTHETIC = (
    "Synthetic data: rendered shapes with generated captions. It shows that the machinery works, "
    "and is no evidence about real video."
)


class Page(Sheet):
    def __init__(self, study: str, name: str) -> None:
        self.name = name
        self.stage = Stage(study, "summary" if name == "index" else f"page/{name}")
        self.study = self.stage.setting("study", Study)
        self.corpus = self.stage.corpus()
        self.evidence = Evidence(self.stage, self.study)
        self.synthetic = self.study.data.generate is not None
        super().__init__(self.stage.output(f"figures/{name}", under="reports"))

    def header(self, question: str, *findings: str) -> Block:
        menu = {"index.html": "Summary"}
        for page in self.study.pages:
            plain = page.replace("_", " ").capitalize()
            menu[f"{page}.html"] = about(page).title if page in self.study.methods else plain
        site, current = f"vidlex · {self.study.name}", f"{self.name}.html"
        return self.opening(site, question, findings, self._caveats(), menu, current)

    def _caveats(self) -> list[str]:
        if self.synthetic:
            return [SYNTHETIC]
        caveats, counts = [], self.corpus.coverage()
        if any(c["videos"] < c["listed videos"] for c in counts.values()):
            parts = (f"{c['videos']:,} of {c['listed videos']:,} {n}" for n, c in counts.items())
            caveats.append(
                f"A subset: {', '.join(parts)} videos. Scores compare only on these same clips."
            )
        return caveats + self._few_frames() + self.corpus.notes

    def _few_frames(self) -> list[str]:
        """A warning if training clips have fewer frames than test clips, as in a thinned copy."""
        means = {}
        for name, stream in self.study.features.items():
            if stream.kind.embeds_images:
                store = self.stage.stores([name])[name]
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
        return Block(blocks.links(targets, "../"), blocks.links(targets, ""))

    def private_figure(self, plot: Plot, caption: str) -> Block:
        """One that shows a data set's captions. It is in the full copy alone."""
        return Block(figure_html(plot._repr_png_(), caption), Markup())

    def restricted(
        self, full: Sequence[str], public: Sequence[str] = (), note: bool = True
    ) -> Block:
        """Parts that show a data set's frames or captions, and those that may stand in for them."""
        if self.synthetic:
            return Block(joined(*full))
        notice = blocks.caveat(
            "This copy shows none of the data set's frames or captions. The pipeline also writes "
            f"reports/{self.study.name}/full/{self.name}.html, which does."
        )
        return Block(joined(*full), joined(notice if note else "", *public))

    def without_weights(self, arm: str) -> Block:
        """In place of a look inside a model, in a clone that has only the run's record."""
        stage = f"train@{arm}-{self.study.seeds[0]}"
        return self.text(
            "A look inside the model needs its weights, which were not there when this page was "
            f"made. To see it, run `dvc repro -f -s {stage} page@{self.name}`."
        )

    def footer(self, *notes: str) -> Block:
        return self.closing(provenance(self.evidence), *notes)
