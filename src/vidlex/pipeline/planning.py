"""A plan for each step: all that its result depends on, found afresh at every `dvc repro`.

DVC cannot see a library's version, a model's revision, an environment variable or what lies behind
a link. So each stage depends on its plan, which changes exactly when one of those does.
"""

import json
import re
import subprocess
from dataclasses import asdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vidlex.core.code import code_of
from vidlex.core.errors import VidlexError
from vidlex.core.files import fingerprint, write_text
from vidlex.core.revisions import require_model, revision_of
from vidlex.data.download import download
from vidlex.metrics.java import require_java
from vidlex.pipeline.notebook_code import notebook_code
from vidlex.pipeline.privacy import set_privacy
from vidlex.pipeline.stage import Plan, plan_file
from vidlex.pipeline.state import State, digests_under, files_under, snapshot
from vidlex.pipeline.steps import Step, Steps
from vidlex.pipeline.study import Study, load_study
from vidlex.pipeline.workspace import Workspace, clear
from vidlex.text.tagger import SPACY_MODEL
from vidlex.video.identity import identity, require_extractor


@cache
def java_version() -> str:
    """Its major version, such as 17."""
    done = subprocess.run([require_java(), "-version"], capture_output=True, text=True)
    if done.returncode or not (found := re.search(r'version "(\d+)', done.stderr)):
        raise VidlexError(f"Caption metrics need Java, which does not start: {done.stderr}")
    return found[1]


class Planner:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.root = workspace, workspace.root
        self.study: Study = load_study(workspace)
        self._notebook_code = cache(notebook_code)  # the runs of a method share theirs

    def plans(self) -> dict[str, Plan]:
        plans: dict[str, Plan] = {}
        for name, step in Steps(self.study, self.root).all().items():
            code = self._code(step)
            plan = {
                "notebook": step.notebook.as_posix(),
                "parameters": {"study": self.study.name} | step.parameters,
                "settings": step.settings,
                "code": code["files"],
                "packages": code["packages"] | ({"java": java_version()} if step.java else {}),
                "data": {file: self._data(file, plans) for file in step.data_files},
                "models": {model: revision_of(model) for model in step.pretrained_models},
                "extractor": step.recipe and identity(step.recipe),
                "uses": {other: fingerprint(plans[other]) for other in step.uses},
                "inputs": step.inputs,
                "after": step.after,
                "needs": step.needs,
                "products": step.products,
                "record": step.record,
                "page": step.page,
                "design": self.design() if name == "summary" else None,
            }
            plans[name] = json.loads(json.dumps(plan))  # as it will be read back
        return plans

    def design(self) -> str:
        """A digest of the settings and code behind the scores and verdicts.

        It needs neither the data nor a network, so any clone can tell that a report is out of date.
        """
        steps = Steps(self.study, self.root).results()
        parts = {name: (step.settings, self._code(step)["files"]) for name, step in steps.items()}
        claims = [asdict(claim) for claim in self.study.claims]
        return fingerprint(parts, claims, code_of(["vidlex.pipeline.claims"])["files"])

    def _code(self, step: Step) -> Any:
        given = ("study", *step.parameters)
        return self._notebook_code(self.root / step.notebook, given, tuple(step.modules))

    def _data(self, file: str, plans: dict[str, Plan]) -> Any:
        """The content of a file or folder of the data set."""
        if self.study.data.generate and not Path(file).is_absolute():
            return fingerprint(plans.get("source"))
        return digests_under(self.study.data_folder(self.root) / file, self.workspace.cache)

    def write(self) -> dict[str, Plan]:
        """Check what long work will need, and write the plans that have changed."""
        set_privacy(self.workspace, self.study.public)
        self._require_tools()
        self._link_data()
        planned_at, plans = snapshot(self.workspace), self.plans()
        wanted = {plan_file(self.workspace, name): plan for name, plan in plans.items()}
        for path in set(files_under(self.workspace.runs / "plan")) - wanted.keys():
            path.unlink()
        for path, plan in wanted.items():
            text = json.dumps(plan, ensure_ascii=False, indent=1) + "\n"
            if not path.exists() or path.read_text(encoding="utf-8") != text:
                write_text(path, text)
        write_text(self.workspace.runs / "snapshot.txt", planned_at)

        state = State(self.workspace)
        if not state.is_done("source"):  # generated videos may have been edited or deleted
            state.stamp("source").unlink(missing_ok=True)
        return plans

    def _require_tools(self) -> None:
        if any(step.java for step in Steps(self.study, self.root).results().values()):
            java_version()
        for stream in self.study.features.values():
            require_extractor(stream.recipe())
        for arm in self.study.to_run():
            for preparation in self.study.preparations_of(arm).values():
                for model in preparation.pretrained_models():
                    require_model(model)
                if preparation.needs_parser() and not find_spec(SPACY_MODEL):
                    raise VidlexError(
                        f"{arm.name} needs spaCy's {SPACY_MODEL} to parse captions (conda-forge: "
                        f"spacy-model-{SPACY_MODEL})."
                    )

    def _link_data(self) -> None:
        """Point runs/<study>/raw at the real data. Generated data is written there later."""
        link, source = self.workspace.runs / "raw", self.study.data
        if source.generate:
            if link.is_symlink():
                link.unlink()
            return
        folder = self.study.data_folder(self.root)
        if source.download and not folder.exists():
            download(source.download, folder)
        if not folder.is_dir():
            raise VidlexError(f"The {self.study.name} data is not at {folder}. See docs/data.md.")
        for arm in self.study.to_run():
            for name, preparation in self.study.preparations_of(arm).items():
                for file in preparation.data_files():
                    if not (folder / file).exists():
                        raise VidlexError(f"preparations.{name}: {folder / file} does not exist.")
        if link.resolve() != folder:
            clear(link)
            link.symlink_to(folder, target_is_directory=True)
