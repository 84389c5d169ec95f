"""A study's file, params.yaml, read and checked."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from vidlex.core.errors import VidlexError, some
from vidlex.core.settings import pick, typed
from vidlex.data.documents import read_text
from vidlex.data.source import Source
from vidlex.metrics.catalogue import BASELINE, BASELINES_OF, METRICS_OF
from vidlex.models.registry import find_method
from vidlex.pipeline.arms import Arm, MethodSettings, resolve_arms
from vidlex.pipeline.claims import Claim
from vidlex.pipeline.project import project_root
from vidlex.pipeline.workspace import Workspace
from vidlex.text.frequency import FrequencyConfig
from vidlex.text.vocabulary import TextConfig
from vidlex.training.preparation import Preparation
from vidlex.video.stream import Stream


@dataclass(frozen=True)
class Study:
    name: str
    root: str  # the project's folder, from that of this file; dvc.yaml places its paths by it
    data: Source
    features: dict[str, Stream]
    methods: dict[str, MethodSettings]
    arms: list[str]  # the variants to run, each as method/variant
    seeds: list[int]
    pages: list[str]  # of the report, besides its summary
    claims: list[Claim] = field(default_factory=list)
    text: TextConfig = field(default_factory=TextConfig)
    long_tail: FrequencyConfig = field(default_factory=FrequencyConfig)
    preparations: dict[str, dict[str, Any]] = field(default_factory=dict)
    package: str | None = None  # the arm that `vidlex stage package` copies
    public: bool = False  # whether git may add its records and reports

    def __post_init__(self) -> None:
        lists: dict[str, list] = {"arms": self.arms, "seeds": self.seeds, "pages": self.pages}
        for key, values in lists.items():
            if not values or len(set(values)) < len(values):
                raise ValueError(f"{key} must list at least one value, and none twice")
        if not all(0 <= seed < 2**32 for seed in self.seeds):
            raise ValueError("seeds must be from 0 to 4294967295")
        variants = [name for method in self.methods.values() for name in method.variants]
        for name in (self.name, *self.features, *variants, *self.pages):
            require_plain_name(name)

    @cached_property
    def defined(self) -> dict[str, Arm]:
        """Every variant of every method, whether or not `arms` lists it."""
        arms: dict[str, Arm] = {}
        for method, settings in self.methods.items():
            arms |= resolve_arms(method, settings, self.features)
        return arms

    def to_run(self, task: str | None = None) -> list[Arm]:
        """The listed arms, or those for one task."""
        listed = [pick(self.defined, name, "arms: methods") for name in self.arms]
        return [arm for arm in listed if task in (None, arm.task)]

    def preparations_of(self, arm: Arm) -> dict[str, Preparation]:
        kinds = find_method(arm.method).preparations(arm.model)
        return {
            name: typed(kind, self.preparations.get(name, {}), f"preparations.{name}")
            for name, kind in kinds.items()
        }

    def check(self) -> None:
        for arm in self.to_run():
            if arm.origin and arm.origin.name not in self.arms:
                raise VidlexError(f"arms lists {arm.name}, so it needs {arm.origin.name} too")
        used = {name for arm in self.defined.values() for name in self.preparations_of(arm)}
        if unused := self.preparations.keys() - used:
            raise VidlexError(f"preparations: no method here uses {some(sorted(unused))}")
        if self.package:
            pick(self.defined, self.package, "package: methods")
        for claim in self.claims:
            self._check_claim(claim)

    def _check_claim(self, claim: Claim) -> None:
        where = f"claims, {claim.claim!r}"
        task = pick(self.defined, claim.arm, f"{where}: methods").task
        rivals = [name for name, arm in self.defined.items() if arm.task == task]
        rivals += [f"{BASELINE}/{name}" for name in BASELINES_OF[task]]
        if claim.rival not in rivals:
            raise VidlexError(f"{where}: the rival must be one of {some(rivals, 40)}")
        if claim.metric not in METRICS_OF[task]:
            raise VidlexError(f"{where}: the metric must be one of {some(METRICS_OF[task], 40)}")

    def data_folder(self, root: Path) -> Path:
        """Where the study's real data should be."""
        base = Path(os.environ.get("VIDLEX_DATA") or "data/raw").expanduser()
        return (root / base / Path(self.data.folder or "").expanduser()).resolve()


def require_plain_name(name: str) -> None:
    """Names become folders, stages and parts of commands."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
        raise ValueError(f"{name!r} must be a letter, then letters, digits, _ or -")


def parse_yaml(text: str, path: Path) -> dict[str, Any]:
    try:
        raw = YAML(typ="safe", pure=True).load(text)  # YAML 1.2, as DVC reads it
    except YAMLError as error:
        raise VidlexError(f"{path}: {error}") from None
    if not isinstance(raw, dict):
        raise VidlexError(f"{path} holds no settings.")
    if raw.keys() & {"studies", "grids"}:
        raise VidlexError(
            f"{path} has the shape of vidlex 0.1, with all studies in one file. Each study now has "
            'a file of its own: see "Upgrading" in CHANGELOG.md.'
        )
    return raw


def study_name(given: str | None = None) -> str:
    """By default, the study whose folder this is, or else the project's default study."""
    if given:
        return given
    root = project_root()
    if Path.cwd().parent == root / "studies":
        return Path.cwd().name
    return str(parse_yaml(read_text(root / "params.yaml"), Path("params.yaml")).get("name"))


def load_study(workspace: Workspace) -> Study:
    path, folder = workspace.file.relative_to(workspace.root), workspace.file.parent
    raw = parse_yaml(read_text(workspace.file), path)
    if folder == workspace.root and raw.get("name", workspace.name) != workspace.name:
        raise VidlexError(
            f"There is no study called {workspace.name}. "
            f"`vidlex init --study {workspace.name}` starts one."
        )
    try:
        study = typed(Study, raw)
        root = Path(os.path.relpath(workspace.root, folder)).as_posix()
        if (study.name, study.root) != (workspace.name, root):
            raise VidlexError(f"name must be {workspace.name} here, and root must be {root}")
        study.check()
    except VidlexError as error:
        lines = str(error).splitlines()
        raise VidlexError("\n".join(f"{path}: {line}" for line in lines)) from None
    return study


def link_pipeline(workspace: Workspace) -> None:
    """Show the study to DVC. One without this link stays out of `dvc status`."""
    link = workspace.file.with_name("dvc.yaml")
    if not os.path.lexists(link):
        link.symlink_to("../../dvc.yaml")
