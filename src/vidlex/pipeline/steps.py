"""A study's steps: each is one execution of a notebook, with the settings that it may read."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError, some
from vidlex.core.tasks import RETRIEVAL
from vidlex.models.registry import modules_of
from vidlex.pipeline.arms import Arm
from vidlex.pipeline.notebook_code import parameters
from vidlex.pipeline.study import Study
from vidlex.pipeline.workspace import run_folder
from vidlex.training.preparation import Preparation


@dataclass
class Step:
    notebook: Path  # from the project's root, as are all paths here
    settings: dict[str, Any]
    parameters: dict[str, Any] = field(default_factory=dict)  # besides `study`
    modules: list[str] = field(default_factory=list)  # that it imports by a computed name

    # What it reads from outside the project. The plan holds a digest of each.
    data_files: list[str] = field(default_factory=list)  # "." is the whole data set
    pretrained_models: list[str] = field(default_factory=list)
    recipe: dict[str, Any] | None = None  # of the features that it extracts
    java: bool = False

    # What it reads from earlier steps. A file that any machine makes alike counts by its bytes.
    # Features, embeddings and weights do not, so they count by the plan that made them.
    inputs: list[str] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)

    after: list[str] = field(default_factory=list)  # steps that must be up to date before it starts
    needs: list[str] = field(default_factory=list)  # steps that it runs first, if they are not
    products: list[str] = field(default_factory=list)  # what it writes and DVC does not watch
    record: str | None = None  # of a run
    page: str | None = None  # of the report, that the executed notebook becomes


def train_step(arm: str, seed: int) -> str:
    return f"train/{arm}-{seed}"


def record_file(study: str, arm: str, seed: int) -> str:
    return f"studies/{study}/records/{arm}-{seed}.json"


class Steps:
    """Each method gives a group of steps by name, and uses only those of earlier groups."""

    def __init__(self, study: Study, root: Path) -> None:
        self.study, self.root, self.runs = study, root, f"runs/{study.name}"
        self.corpus, self.vocabulary = f"{self.runs}/corpus.json", f"{self.runs}/vocabulary.json"

    def results(self) -> dict[str, Step]:
        """Those that shape the scores."""
        return self._data() | self._preparations() | self._runs() | {"score": self._score()}

    def all(self) -> dict[str, Step]:
        return self.results() | self._reports() | self._on_request()

    def _notebook(self, *names: str) -> Path:
        """The first of these that exists. The number before a name only gives the reading order."""
        for name in names:
            for path in sorted((self.root / "notebooks").glob(f"[0-9][0-9]_{name}.py")):
                return path.relative_to(self.root)
        raise VidlexError(f"notebooks/ has no notebook called NN_{names[-1]}.py.")

    def _data(self) -> dict[str, Step]:
        study, data = self.study, asdict(self.study.data)
        features = {name: asdict(stream) for name, stream in study.features.items()}
        imported = {name: [s.file] if s.file else [] for name, s in study.features.items()}
        source = Step(self._notebook("source"), {"data": data})
        if study.data.generate:
            source.products = [f"{self.runs}/raw"]
        else:
            source.data_files = [".", *filter(None, [study.data.captions])]
        audit = Step(
            self._notebook("audit"),
            {"data": data, "features": features},
            data_files=[file for files in imported.values() for file in files],
            inputs=[f"{self.runs}/done/source.json"],
            after=["source"],
        )
        # A stream is never run alone. It has a plan so that an arm depends on its own streams only.
        streams = {
            f"stream/{name}": Step(
                self._notebook("features"),
                {"stream": features[name]},
                modules=[stream.kind.module],
                data_files=imported[name],
                recipe=stream.recipe(),
            )
            for name, stream in study.features.items()
        }
        extract = Step(
            self._notebook("features"),
            {"features": features},
            inputs=[f"{self.runs}/audited.json"],
            uses=list(streams),
            after=["audit"],
        )
        words = Step(
            self._notebook("vocabulary"),
            {"text": asdict(study.text)},
            inputs=[self.corpus],
            after=["features"],
        )
        return {
            "source": source,
            "audit": audit,
            **streams,
            "features": extract,
            "vocabulary": words,
        }

    def _preparations(self) -> dict[str, Step]:
        wanted: dict[str, Preparation] = {}
        for arm in self.study.defined.values():
            wanted |= self.study.preparations_of(arm)
        return {
            f"prepare/{name}": Step(
                self._notebook(name),
                {"preparation": asdict(settings)},
                data_files=settings.data_files(),
                pretrained_models=settings.pretrained_models(),
                inputs=[self.corpus],
                after=["features"],
                products=[f"{self.runs}/{name}"],
            )
            for name, settings in wanted.items()
        }

    def _prepared(self, *arms: Arm) -> list[str]:
        return sorted({f"prepare/{name}" for a in arms for name in self.study.preparations_of(a)})

    def _runs(self) -> dict[str, Step]:
        return {
            train_step(name, seed): self._run(arm, seed)
            for name, arm in self.study.defined.items()  # in which an origin comes first
            if name in self.study.arms
            for seed in self.study.seeds
        }

    def _run(self, arm: Arm, seed: int) -> Step:
        if arm.origin:
            notebook = self._notebook("self_critical" if arm.trains else "decode")
            needs = [train_step(arm.origin.name, seed)]
        else:
            notebook = self._notebook(f"train_{arm.method}", "train")
            needs = []
        needs += self._prepared(arm)
        settings = {
            "streams": arm.streams,
            "model": asdict(arm.model),
            "training": asdict(arm.training),
            "tuned": arm.tuned,
            "origin": arm.origin and arm.origin.name,
        }
        return Step(
            notebook,
            settings,
            {"arm": arm.name, "seed": seed},
            modules_of(arm.method),
            inputs=[self.corpus, self.vocabulary],
            uses=[*(f"stream/{name}" for name in arm.streams), *needs],
            after=["vocabulary"],
            needs=needs,
            products=[f"{self.runs}/{run_folder(arm.name, seed)}"],
            record=record_file(self.study.name, arm.name, seed),
        )

    def _score(self) -> Step:
        study, rankers = self.study, self.study.to_run(RETRIEVAL)[:1]
        runs = [(arm, seed) for arm in study.arms for seed in study.seeds]
        settings = {
            "tasks": {arm.name: arm.task for arm in study.to_run()},
            "seeds": study.seeds,
            "long_tail": asdict(study.long_tail),
        }
        return Step(
            self._notebook("score"),
            settings,
            modules=[module for arm in rankers for module in modules_of(arm.method)],
            java=len(study.to_run(RETRIEVAL)) < len(study.arms),
            inputs=[self.corpus, *(record_file(study.name, *run) for run in runs)],
            after=[train_step(*run) for run in runs],
            needs=self._prepared(*rankers),
        )

    def _page(self, notebook: Path, arms: list[Arm], page: str | None = None) -> Step:
        """A report reads the whole study, and `arms` are those whose preparations it shows."""
        modules = [f"vidlex.models.{method}.about" for method in self.study.methods]
        return Step(
            notebook,
            {"study": asdict(self.study)},
            modules=modules,
            inputs=[f"{self.runs}/done/score.json"],
            after=["score"],
            needs=self._prepared(*arms),
            page=page,
        )

    def _reports(self) -> dict[str, Step]:
        folder, arms = Path("notebooks/reports"), self.study.to_run()
        steps = {"summary": self._page(folder / "index.py", [], "index")}
        known = sorted({path.stem for path in (self.root / folder).glob("*.py")} - {"index"})
        for page in self.study.pages:
            if page not in known:
                raise VidlexError(f"pages lists {page}, which is none of {some(known, 40)}.")
            about = parameters(self.root / folder / f"{page}.py").get("about")
            if about and not any(about in (arm.method, arm.task) for arm in arms):
                raise VidlexError(f"pages lists {page}, and arms has none for {about}.")
            own = [arm for arm in arms if arm.method == about]
            steps[f"page/{page}"] = self._page(folder / f"{page}.py", own, page)
        return steps

    def _on_request(self) -> dict[str, Step]:
        """Steps that `dvc repro` leaves out, and `vidlex stage` runs."""
        study = self.study
        steps = {"words": Step(self._notebook("words"), {"study": asdict(study)}, page="words")}
        if study.package in study.arms:
            steps["package"] = self._page(self._notebook("package"), [])
            steps["package"].needs = [train_step(study.package or "", study.seeds[0])]
        return steps
