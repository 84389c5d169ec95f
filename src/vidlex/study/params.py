"""params.yaml as typed values. Unknown keys and wrong types are refused by name."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from vidlex.data.documents import read_text
from vidlex.data.source import Source
from vidlex.errors import VidlexError, some
from vidlex.models.methods import method_module
from vidlex.text.frequency import FrequencyConfig
from vidlex.text.vocabulary import TextConfig
from vidlex.training.config import SelfCriticalConfig, TrainingConfig
from vidlex.video.stream import Stream

TUNED = "_scst"  # ends the name of a variant after self-critical training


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
    targets: str | None  # the sentence encoder for HMN's targets
    self_critical: SelfCriticalConfig


@dataclass(frozen=True)
class Grid:
    studies: list[str]
    seeds: list[int]
    variants: dict[str, list[str]]  # by method
    self_critical: dict[str, list[str]]  # those of them that are then tuned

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
        if not all(0 <= seed < 2**32 for seed in self.seeds):
            raise ValueError("seeds must be from 0 to 4294967295")

    def models(self) -> list[tuple[str, str]]:
        """The method and variant of every model, tuned ones last."""
        return [
            (method, name + suffix)
            for suffix, group in (("", self.variants), (TUNED, self.self_critical))
            for method, names in group.items()
            for name in names
        ]


@dataclass(frozen=True)
class Experiment:
    """One variant of one method in one study, with everything resolved."""

    method: str
    variant: str
    streams: list[str]
    model: Any  # the method's own Config
    training: TrainingConfig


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
        streams = change.streams or base.streams
        if not streams:
            raise VidlexError(f"params.yaml: {where}streams is missing")
        for name in streams:
            stream = _pick(self.study(study).features, name, f"studies.{study}.features")
            if stream.extractor == "text":
                raise VidlexError(f"params.yaml: {where}{name} holds the captions themselves")
        if method == "hmn" and not self.study(study).targets:
            raise VidlexError(f"params.yaml: studies.{study}.targets must name an encoder for HMN")
        model = _typed(method_module(method).Config, base.model | change.model, where + "model")
        training = _typed(TrainingConfig, base.training | change.training, where + "training")
        return Experiment(method, variant, streams, model, training)

    def grid(self, study: str) -> Grid:
        """The grid that is being run if it has this study, and otherwise the first that does."""
        for grid in (self.run, *self.grids.values()):
            if study in grid.studies:
                return replace(grid, studies=[study])
        raise VidlexError(f"params.yaml: no grid lists the study {study!r}")

    def check(self) -> None:
        """Resolve every variant in every study, so that a mistake shows before anything runs."""
        for name in self.run.studies:
            for method, variants in self.run.variants.items():
                for variant in variants:
                    self.experiment(name, method, variant)
        for name, study in self.studies.items():
            for method in study.methods:
                method_module(method)
                for variant in self.variants.get(method, {}):
                    self.experiment(name, method, variant)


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
