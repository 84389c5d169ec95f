"""Whether a study's report is from today's code and settings. Any clone can tell."""

from pathlib import Path

from vidlex.core.errors import VidlexError
from vidlex.data.documents import read_text
from vidlex.pipeline.planning import Planner
from vidlex.pipeline.study import parse_yaml
from vidlex.pipeline.workspace import Workspace

_SUMMARY = ("claims.csv", "design.txt")


def is_current(workspace: Workspace) -> bool:
    path = workspace.root / "reports" / workspace.name / "design.txt"
    try:
        return path.exists() and read_text(path).strip() == Planner(workspace).design()
    except VidlexError:  # a mistake in its file, which running that study will name
        return False


def public_studies(root: Path) -> dict[str, bool]:
    """Each public study of real data that has a report, and whether that is current."""
    found = {}
    for path in [root / "params.yaml", *sorted(root.glob("studies/*/params.yaml"))]:
        settings = parse_yaml(read_text(path), path)
        name, real = str(settings.get("name")), "generate" not in settings.get("data", {})
        reported = all((root / "reports" / name / file).exists() for file in _SUMMARY)
        if settings.get("public") is True and real and reported:
            found[name] = is_current(Workspace(name))
    return found
