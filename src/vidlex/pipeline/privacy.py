"""Keeping a study's results out of git until its file says that it is public."""

from vidlex.core.files import write_text
from vidlex.pipeline.workspace import Workspace

_HEADING = "# Written by vidlex, and removed when the study's params.yaml says `public: true`.\n"


def set_privacy(workspace: Workspace, public: bool) -> None:
    """Records and reports hold file names, words and captions that a model has learned by heart.

    The lines that a user has added to either .gitignore stay.
    """
    rules = {
        workspace.kept: "/.gitignore\n/records/\n/scores/\n/splits.json\n",
        workspace.root / "reports" / workspace.name: "*\n",
    }
    for folder, lines in rules.items():
        path, ours = folder / ".gitignore", _HEADING + lines
        before = path.read_text(encoding="utf-8") if path.exists() else ""
        after = ("" if public else ours) + before.replace(ours, "")
        if not after:
            path.unlink(missing_ok=True)
        elif after != before:
            write_text(path, after)
