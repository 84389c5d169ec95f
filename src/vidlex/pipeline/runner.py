"""Running one step, so that its result is stored only if it is what its plan says."""

import shutil
from pathlib import Path

from vidlex.core.errors import VidlexError, some
from vidlex.core.files import write_text
from vidlex.pipeline.kernel import execute
from vidlex.pipeline.records import Record
from vidlex.pipeline.stage import fresh_plans
from vidlex.pipeline.state import State, snapshot
from vidlex.pipeline.workspace import Workspace


class Runner(State):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        path = workspace.runs / "snapshot.txt"
        self._planned_at = path.read_text(encoding="utf-8") if path.exists() else None
        self._rerun = f"Run `make study STUDY={workspace.name}`, or `dvc repro` in its folder."

    def run(self, step: str) -> None:
        """What a DVC stage does: run the step, whether or not it has run before."""
        self.require_ready(step)
        waiting = self._waiting(step)
        if not (waiting.exists() and self.has_products(step)):
            self._execute(step)
        if path := self.plan(step)["record"]:
            self._record(step).save(self.root / path)
        waiting.unlink(missing_ok=True)

    def run_ahead(self, step: str) -> None:
        """Run a step before its turn. The DVC stage of a run then takes the result."""
        self.require_ready(step)
        self._execute(step)
        if self.plan(step)["record"]:
            write_text(self._waiting(step), "")

    def provide(self, step: str) -> None:
        """See that a step's products are here: a preparation, or the weights of a run."""
        if self.has_products(step):
            return
        print(f"Running {step} first", flush=True)
        self.run_ahead(step)
        path = self.plan(step)["record"]
        if path and self.is_done(step):  # the record stands, and only the weights were missing
            self._waiting(step).unlink()
            if self._record(step).outputs != Record.load(self.root / path).outputs:
                print(f"On this hardware {step} gives other outputs than its record, which stays.")

    def executed(self, step: str) -> Path:
        return self.workspace.runs / "notebooks" / f"{step}.ipynb"

    def _waiting(self, step: str) -> Path:
        return self.stamp(step).with_suffix(".waiting")

    def _record(self, step: str) -> Record:
        plan = self.plan(step)
        return Record.of_folder(self.root / plan["products"][0], self.key(step), plan, self.root)

    def require_ready(self, step: str) -> None:
        """Refuse if the plans are out of date, or a step before this one is."""
        earlier = list(self.earlier(step))
        if changed := self._changed([*earlier, step]):
            raise VidlexError(
                f"The code, settings or data of {some(changed)} have changed since the study was "
                f"planned. {self._rerun}"
            )
        if stale := [name for name in earlier if not self.is_done(name)]:
            raise VidlexError(f"{step} comes after {some(stale)}: not up to date. {self._rerun}")

    def _changed(self, steps: list[str]) -> list[str]:
        """Those whose plans would now come out differently."""
        if snapshot(self.workspace) == self._planned_at:
            return []
        plans = fresh_plans(self.workspace)
        return [step for step in steps if plans.get(step) != self.plan(step)]

    def _execute(self, step: str) -> None:
        plan = self.plan(step)
        for need in plan["needs"]:
            self.provide(need)
        key = self.key(step)
        self.stamp(step).unlink(missing_ok=True)
        execute(Path(plan["notebook"]), plan["parameters"], self.executed(step), self.root, key)
        if self._changed([step]) or self.key(step) != key:
            raise VidlexError(
                f"The code, settings or inputs of {step} changed while it ran, so its result does "
                f"not count. {self._rerun}"
            )
        self.mark(step)
        shutil.rmtree(self.workspace.cache / "checkpoints" / key, ignore_errors=True)
