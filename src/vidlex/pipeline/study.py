"""params.yaml as typed values. Unknown keys and wrong types are refused by name."""

import json
import re
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from vidlex.core.errors import VidlexError, some
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.data.documents import read_text
from vidlex.data.source import Source
from vidlex.models.hgr.config import RankingConfig
from vidlex.models.registry import method_module, task_of
from vidlex.models.vltint.config import ParagraphConfig
from vidlex.text.frequency import FrequencyConfig
from vidlex.text.vocabulary import TextConfig
from vidlex.training.config import SelfCriticalConfig, TrainingConfig
from vidlex.video.stream import DETECTORS, Stream

TUNED = "_scst"  # ends the name of a variant after self-critical training
_TRAINING = {CAPTIONS: TrainingConfig, RETRIEVAL: RankingConfig, PARAGRAPHS: ParagraphConfig}
# A report page's title, and the task that it needs a run of.
PAGES = {
    "data": ("Data", None),
    "long_tail": ("Long tail", CAPTIONS),
    "diffusion": ("Diffusion", CAPTIONS),
    "ablation": ("RSFD ablation", CAPTIONS),
    "window": ("DSS window", CAPTIONS),
    "hmn": ("HMN", CAPTIONS),
    "self_critical": ("Self-critical", CAPTIONS),
    "best": ("Best recipe", CAPTIONS),
    "examples": ("Examples", CAPTIONS),
    "retrieval": ("HGR", RETRIEVAL),
    "paragraphs": ("VLTinT", PARAGRAPHS),
}


@dataclass(frozen=True)
class Setup:
    """A study's settings for a method, or a variant's changes to them."""

    streams: list[str] | None = None
    model: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    data: Source
    features: dict[str, Stream]
    methods: dict[str, Setup]
    text: TextConfig
    frequency: FrequencyConfig
    targets: str | None  # the sentence encoder for HMN's and VLTinT's targets
    roles: str | None  # for HGR's graphs: `spacy`, or a file of the data set's
    self_critical: SelfCriticalConfig


@dataclass(frozen=True)
class Grid:
    studies: list[str]
    seeds: list[int]
    variants: dict[str, list[str]]  # by method
    self_critical: dict[str, list[str]]  # those of them that are then tuned
    pages: list[str]  # of the report, besides its summary
    package: list[str] = field(default_factory=list)  # variants of best

    def __post_init__(self) -> None:
        lists: dict[str, list] = {
            "studies": self.studies,
            "seeds": self.seeds,
            "variants": self.models(),
        }
        for name, values in lists.items():
            if not values or len(set(values)) < len(values):
                raise ValueError(f"{name} must list at least one value, and none twice")
        for method, names in self.self_critical.items():
            if untrained := set(names) - set(self.variants.get(method, ())):
                raise ValueError(f"self_critical lists {some(untrained)}, and variants does not")
            if names and task_of(method) != CAPTIONS:
                raise ValueError(f"self_critical lists {method}, which is no clip captioner")
        if untrained := set(self.package) - set(self.variants.get("best", ())):
            raise ValueError(f"package lists {some(untrained)}, and variants.best does not")
        for page in self.pages:
            if page not in PAGES or self.pages.count(page) > 1:
                raise ValueError(f"pages must be some of {some(PAGES, 20)}, and none twice")
            if (task := PAGES[page][1]) and not self.models(task):
                raise ValueError(f"pages lists {page}, and variants has no model for {task}")
        if not all(0 <= seed < 2**32 for seed in self.seeds):
            raise ValueError("seeds must be from 0 to 4294967295")

    def models(self, task: str | None = None) -> list[tuple[str, str]]:
        """The method and variant of every model, or of those for one task; tuned ones last."""
        return [
            (method, name + suffix)
            for suffix, group in (("", self.variants), (TUNED, self.self_critical))
            for method, names in group.items()
            for name in names
            if task in (None, task_of(method))
        ]


@dataclass(frozen=True)
class Experiment:
    """One variant of one method in one study, with everything resolved."""

    method: str
    variant: str
    streams: list[str]
    model: Any  # the method's own Config
    training: Any  # its task's


@dataclass(frozen=True)
class Params:
    variants: dict[str, dict[str, Setup]]
    studies: dict[str, Study]
    grids: dict[str, Grid]
    run: Grid

    def study(self, name: str) -> Study:
        return _pick(self.studies, name, "studies")

    def experiment(self, study: str, method: str, variant: str) -> Experiment:
        base = _pick(self.study(study).methods, method, f"studies.{study}.methods")
        change = _pick(self.variants.get(method, {}), variant, f"variants.{method}")
        where = f"studies.{study}.methods.{method} with variants.{method}.{variant}: "
        model = _typed(method_module(method).Config, base.model | change.model, where + "model")
        training = base.training | change.training
        training = _typed(_TRAINING[task_of(method)], training, where + "training")
        streams = change.streams or base.streams
        if hasattr(model, "streams") == bool(streams):
            fault = "must be left out: the modalities name them" if streams else "is missing"
            raise VidlexError(f"params.yaml: {where}streams {fault}")
        experiment = Experiment(method, variant, streams or model.streams, model, training)
        if fault := self._unmet(study, experiment):
            raise VidlexError(f"params.yaml: {where}{fault}")
        return experiment

    def _unmet(self, name: str, experiment: Experiment) -> str:
        """What the experiment needs and the study lacks."""
        study, method, model = self.study(name), experiment.method, experiment.model
        for stream in experiment.streams:
            extractor = _pick(study.features, stream, f"studies.{name}.features").extractor
            as_frames = method in ("hgr", "best") or (
                method == "vltint" and stream in (*model.environment, model.scene)
            )
            if extractor == "text":
                return f"{stream} holds the captions themselves"
            if extractor in DETECTORS and as_frames:
                return f"{stream} holds detections, and frames are needed"
        if not study.targets and (
            method == "hmn" or (method == "vltint" and model.contrastive_weight)
        ):
            return f"studies.{name}.targets must name an encoder for {method}"
        if method == "hgr" and not study.roles:
            return f"studies.{name}.roles must be spacy, or a file"
        if (
            method == "hgr"
            and model.frozen
            and study.features[experiment.streams[0]].extractor != "appearance"
        ):
            return "frozen needs the appearance features of an image-text model as the first stream"
        return ""

    def grid(self, study: str) -> Grid:
        """The grid that is being run if it has this study, and otherwise the first that does."""
        for grid in (self.run, *self.grids.values()):
            if study in grid.studies:
                return replace(grid, studies=[study])
        raise VidlexError(f"params.yaml: no grid lists the study {study!r}")

    def check(self) -> None:
        """Resolve every variant, so that a mistake shows before anything runs.

        A variant must suit each study whose grid lists it or, if none does, some study.
        """
        listed = set()
        for grid in (self.run, *self.grids.values()):
            for method, variants in grid.variants.items():
                for study, variant in product(grid.studies, variants):
                    self.experiment(study, method, variant)
                    listed.add((method, variant))
        for settings in self.studies.values():
            for method in settings.methods:
                method_module(method)
        for method, changes in self.variants.items():
            studies = [name for name, study in self.studies.items() if method in study.methods]
            for variant in (name for name in changes if (method, name) not in listed):
                errors = []
                for name in studies:
                    try:
                        self.experiment(name, method, variant)
                    except VidlexError as error:
                        errors.append(error)
                if errors and len(errors) == len(studies):
                    raise errors[0]


def load_params(path: Path) -> Params:
    try:
        raw = YAML(typ="safe", pure=True).load(read_text(path))  # YAML 1.2, as DVC reads it
    except YAMLError as error:
        raise VidlexError(f"{path}: {error}") from None
    params = _typed(Params, raw, "")
    # These become folder names, stage names and parts of commands.
    names = [
        *params.studies,
        *(name for study in params.studies.values() for name in study.features),
    ]
    for name in names + [name for variants in params.variants.values() for name in variants]:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
            raise VidlexError(
                f"params.yaml: {name!r} must be a letter, then letters, digits, _ or -"
            )
        if name.endswith(TUNED):
            raise VidlexError(f"params.yaml: {name!r} must not end in {TUNED}")
    return params


def _pick[T](options: dict[str, T], name: str, where: str) -> T:
    if name not in options:
        raise VidlexError(f"params.yaml: {where} has no {name!r}, only {some(options, 20)}")
    return options[name]


def _typed[T](kind: type[T], raw: Any, where: str) -> T:
    try:
        # By way of JSON, since strict validation builds dataclasses from nothing else.
        text = json.dumps(raw, default=str)
        return TypeAdapter(kind).validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            key = ".".join(filter(None, [where, *map(str, problem["loc"])]))
            if problem["type"] == "unexpected_keyword_argument":
                lines.append(f"{key}: unknown key")
            elif problem["type"] in ("value_error", "missing"):
                lines.append(f"{key}: {problem['msg'].removeprefix('Value error, ')}")
            else:
                lines.append(f"{key}: {problem['msg']}, not {problem['input']!r}")
        raise VidlexError("\n".join(f"params.yaml: {line}" for line in lines)) from None
