"""`vidlex plan` and `vidlex stage`, which dvc.yaml calls.

Imports wait until they are needed: planning takes torch, and a report takes matplotlib.
"""

import os
from pathlib import Path

from vidlex.core.code import code_of
from vidlex.core.files import SOURCES, file_digest, fingerprint, write_text
from vidlex.pipeline.stage import Plan
from vidlex.pipeline.workspace import Workspace


def _study_here() -> str:
    from vidlex.pipeline.study import study_name

    return study_name()


def _enter(study: str | None) -> Workspace:
    """A relative path in a study's file, such as a model's folder, starts at the project's root."""
    workspace = Workspace(study or _study_here())
    os.chdir(workspace.root)
    return workspace


def plans(study: str | None) -> dict[str, Plan]:
    from vidlex.pipeline.planning import Planner

    return Planner(_enter(study)).plans()


def plan(study: str | None) -> None:
    from vidlex.pipeline.experiments import require_own_overrides
    from vidlex.pipeline.planning import Planner
    from vidlex.report.pruning import remove_other_pages

    workspace = _enter(study)
    require_own_overrides(workspace)
    written = Planner(workspace).write()
    remove_other_pages(_reports(workspace), {plan["page"] for plan in written.values()})
    _refresh_overview(workspace)


def stage(step: str, study: str | None) -> None:
    from vidlex.pipeline.runner import Runner

    workspace = _enter(study)
    runner = Runner(workspace)
    runner.run(step)
    if page := runner.plan(step)["page"]:
        from vidlex.report.export import export_page

        export_page(runner.executed(step), _reports(workspace), page)
    if design := runner.plan(step)["design"]:
        write_text(_reports(workspace) / "design.txt", design + "\n")
        if runner.plan(step)["settings"]["study"]["public"]:
            _refresh_overview(workspace)


def _reports(workspace: Workspace) -> Path:
    return workspace.root / "reports" / workspace.name


def _refresh_overview(workspace: Workspace) -> None:
    """It joins several studies, so it is no stage's output. It is drawn again when due."""
    from vidlex.pipeline.freshness import public_studies

    reports, memo = workspace.root / "reports", workspace.cache / "overview.txt"
    studies = public_studies(workspace.root)
    about = [
        f"vidlex.models.{path.parent.name}.about" for path in SOURCES.glob("*/models/*/about.py")
    ]

    def state() -> str:
        files = [reports / "index.html", *(reports / name / "claims.csv" for name in studies)]
        digests = [path.exists() and file_digest(path) for path in files]
        return fingerprint(studies, digests, code_of(["vidlex.report.overview", *about]))

    if studies and not (memo.exists() and memo.read_text(encoding="utf-8") == state()):
        from vidlex.report.overview import write_overview

        write_overview(reports, studies)
        write_text(memo, state())
