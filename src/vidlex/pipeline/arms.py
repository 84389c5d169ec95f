"""Arms: a method with the settings of one of its variants."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vidlex.core.errors import VidlexError, some
from vidlex.core.settings import pick, typed
from vidlex.core.tasks import CAPTIONS
from vidlex.models.registry import find_method
from vidlex.training.config import SelfCriticalConfig
from vidlex.video.stream import Stream


@dataclass(frozen=True)
class Variant:
    """Changes to its method's settings or, with `start_from`, to those of another variant."""

    streams: list[str] = field(default_factory=list)
    model: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    start_from: str | None = None  # the variant whose trained weights it takes
    self_critical: dict[str, Any] | None = None  # how it then tunes them

    def __post_init__(self) -> None:
        if self.self_critical is not None and not self.start_from:
            raise ValueError("self_critical needs start_from, the variant whose weights it tunes")


@dataclass(frozen=True)
class MethodSettings:
    variants: dict[str, Variant]
    streams: list[str] = field(default_factory=list)
    model: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Arm:
    """One variant of one method, with every setting resolved."""

    method: str
    variant: str
    streams: list[str]
    model: Any  # the method's `Config`
    training: Any  # its `Training`, or a `SelfCriticalConfig` where `tuned`
    origin: Arm | None = None  # whose weights it starts from
    trains: bool = True  # False if it only decodes those in another way
    tuned: bool = False  # whether its weights have had self-critical training

    @property
    def name(self) -> str:
        return f"{self.method}/{self.variant}"

    @property
    def task(self) -> str:
        task: str = find_method(self.method).task
        return task


def resolve_arms(
    method: str, settings: MethodSettings, features: Mapping[str, Stream]
) -> dict[str, Arm]:
    """Every variant, so that a mistake shows before anything runs."""
    arms: dict[str, Arm] = {}
    for name, variant in settings.variants.items():
        try:
            if variant.start_from:
                origin = pick(arms, variant.start_from, "start_from: the list above it")
                arms[name] = _derived(name, variant, origin)
            else:
                arms[name] = _from_scratch(method, name, variant, settings, features)
        except (VidlexError, ValueError) as error:
            raise VidlexError(f"methods.{method} with its variant {name}: {error}") from None
    return {arm.name: arm for arm in arms.values()}


def _from_scratch(
    method_name: str,
    name: str,
    variant: Variant,
    usual: MethodSettings,
    features: Mapping[str, Stream],
) -> Arm:
    method = find_method(method_name)
    model = typed(method.Config, usual.model | variant.model, "model")
    training = typed(method.Training, usual.training | variant.training, "training")
    names = method.streams(model, variant.streams or usual.streams)
    streams = {stream: pick(dict(features), stream, "features") for stream in names}
    if leaking := [key for key, stream in streams.items() if stream.kind.reads_captions]:
        raise ValueError(f"{some(leaking)} holds the captions themselves")
    method.check(model, streams)
    return Arm(method_name, name, names, model, training)


def _derived(name: str, variant: Variant, origin: Arm) -> Arm:
    method = find_method(origin.method)
    fixed = [key for key in variant.model if key not in method.decoding_settings]
    fixed += [key for key in variant.training if key != "beam"]
    if variant.streams:
        fixed.append("streams")
    if fixed:
        allowed = some([*method.decoding_settings, "beam"], 20)
        raise ValueError(f"with start_from only {allowed} can change, and not {some(fixed)}")
    model = typed(method.Config, asdict(origin.model) | variant.model, "model")
    arm = replace(origin, variant=name, model=model, origin=origin)

    if variant.self_critical is None:
        changed = asdict(origin.training) | variant.training
        training = typed(type(origin.training), changed, "training")
        return replace(arm, training=training, trains=False)
    if method.task != CAPTIONS:
        raise ValueError("self_critical suits only a clip captioner")
    tuning = typed(SelfCriticalConfig, variant.training | variant.self_critical, "self_critical")
    return replace(arm, training=tuning, trains=True, tuned=True)
