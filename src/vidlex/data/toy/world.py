"""What the toy world holds. Every list runs from common to rare, and so does every synonym."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import cos, pi, sin
from random import Random
from typing import NamedTuple

type Outline = list[tuple[float, float]]
type Colour = tuple[int, int, int]


def zipf[T](rng: Random, choices: Sequence[T], exponent: float = 1.1) -> T:
    return rng.choices(choices, [rank**-exponent for rank in range(1, len(choices) + 1)])[0]


def _star(points: int, inner: float = 1.0) -> Outline:
    radii = [1.0, inner] * points if inner < 1 else [1.0] * points
    turn = 2 * pi / len(radii)
    return [(r * sin(n * turn), -r * cos(n * turn)) for n, r in enumerate(radii)]


def _mirrored(*half: float) -> Outline:
    """An outline from x, y pairs down its right side."""
    right = list(zip(half[::2], half[1::2], strict=True))
    return right + [(-x, y) for x, y in reversed(right)]


def _arc(radius: float, start: float, stop: float, shift: float = 0.0) -> Outline:
    angles = (pi * (start + (stop - start) * n / 16) for n in range(17))
    return [(radius * cos(angle) + shift, radius * sin(angle)) for angle in angles]


KINDS: dict[str, Outline] = {
    "ball circle disc orb": _star(24),
    "box square block cube": _mirrored(0.8, -0.8, 0.8, 0.8),
    "triangle pyramid wedge": _mirrored(0, -0.9, 1, 0.9),
    "star starfish": _star(5, 0.5),
    "cross plus": _mirrored(0.3, -1, 0.3, -0.3, 1, -0.3, 1, 0.3, 0.3, 0.3, 0.3, 1),
    "diamond gem rhombus": _star(4),
    "ring hoop doughnut": _arc(1, 0, 2) + _arc(0.55, 2, 0),
    "heart": _mirrored(0, -0.4, 0.45, -0.9, 0.9, -0.7, 1, -0.2, 0, 1),
    "bar plank beam": _mirrored(1, -0.35, 1, 0.35),
    "arrow pointer": _mirrored(0, -1, 0.9, 0, 0.3, 0, 0.3, 1),
    "house hut cottage": _mirrored(0, -1, 1, -0.1, 0.75, -0.1, 0.75, 1),
    "moon crescent": _arc(1, 0.3, 1.7) + _arc(0.7, 1.5, 0.5, 0.5),
    "pillar column post": _mirrored(0.35, -1, 0.35, 1),
    "hourglass": _mirrored(0.85, -1, 0.2, 0, 0.85, 1),
    "cup beaker": _mirrored(0.45, 0.4, 0.5, -0.9, 1, -0.9, 0.8, 0.9, 0, 0.9, 0, 0.4),
    "hammer mallet": _mirrored(1, -0.9, 1, -0.3, 0.25, -0.3, 0.25, 1),
    "dome hill": _arc(1, 1, 2),
    "funnel cone": _mirrored(1, -0.9, 0, 1),
    "arch gate": _mirrored(0, -0.9, 0.9, -0.9, 0.9, 0.9, 0.4, 0.9, 0.4, -0.2, 0, -0.2),
    "crown": _mirrored(0, -0.9, 0.4, 0, 1, -0.8, 0.8, 0.7),
    "bowtie ribbon": _mirrored(0, -0.2, 1, -0.8, 1, 0.8, 0, 0.2),
    "bottle flask": _mirrored(0.2, -1, 0.2, -0.3, 0.6, 0.1, 0.6, 1),
    "chevron boomerang": _mirrored(0, -0.8, 1, 0.1, 1, 0.8, 0, -0.1),
    "anvil": _mirrored(1, -0.7, 1, -0.3, 0.3, -0.2, 0.3, 0.3, 0.7, 0.7),
}

COLOURS: dict[str, Colour] = {
    "red scarlet crimson": (240, 30, 30),
    "blue azure sapphire": (40, 90, 255),
    "green emerald": (30, 220, 50),
    "yellow lemon": (250, 240, 40),
    "white snowy": (250, 250, 250),
    "orange tangerine": (255, 140, 20),
    "purple violet": (160, 40, 245),
    "pink rosy": (255, 150, 200),
    "cyan turquoise": (40, 240, 240),
    "magenta fuchsia": (250, 30, 220),
    "lime chartreuse": (165, 245, 30),
    "lavender lilac": (175, 160, 255),
    "mint": (150, 250, 185),
    "peach apricot": (255, 200, 145),
    "coral salmon": (250, 100, 100),
}


class Scene(NamedTuple):
    preposition: str
    names: str
    sky: Colour
    ground: Colour


SCENES = [
    Scene("in", "field meadow pasture", (35, 60, 90), (25, 80, 25)),
    Scene("in", "room hall chamber", (70, 62, 55), (55, 35, 20)),
    Scene("on", "street road avenue", (40, 50, 70), (48, 48, 48)),
    Scene("on", "beach shore", (20, 70, 90), (90, 82, 50)),
    Scene("in", "forest woods", (12, 52, 22), (42, 36, 14)),
    Scene("in", "desert dunes", (88, 60, 36), (88, 72, 30)),
    Scene("on", "stage podium", (72, 12, 22), (36, 22, 16)),
    Scene("in", "cave cavern", (14, 14, 18), (32, 28, 34)),
    Scene("on", "lake lagoon", (56, 66, 82), (12, 36, 86)),
    Scene("on", "glacier", (52, 72, 90), (82, 88, 90)),
    Scene("on", "volcano", (36, 26, 30), (88, 26, 10)),
    Scene("in", "swamp marsh", (46, 56, 40), (28, 44, 34)),
]


class Pose(NamedTuple):
    """A place in the unit square, y downwards. A scale of 0 is invisible."""

    x: float
    y: float
    scale: float = 1.0
    angle: float = 0.0


@dataclass(frozen=True)
class Action:
    verbs: tuple[str, ...]  # each "third-person progressive [participle] [| particle]"
    poses: Callable[[float], tuple[Pose, ...]]  # of the agent and any patient, at t in [0, 1]
    mirrors: bool = True  # whether it is the same action with left and right exchanged

    @property
    def transitive(self) -> bool:
        return len(self.poses(0)) == 2


def _after(t: float, start: float) -> float:
    return max(t - start, 0.0)


def _knock(t: float) -> tuple[Pose, Pose]:
    flight = _after(t, 0.5)
    return Pose(0.15 + 0.6 * min(t, 0.5), 0.55), Pose(0.7 + 0.2 * flight, 0.55 - 0.6 * flight)


ACTIONS = [
    Action(
        ("pushes pushing pushed", "shoves shoving shoved", "nudges nudging nudged"),
        lambda t: (Pose(0.15 + 0.42 * t, 0.6), Pose(0.54 + 0.42 * _after(t, 1 / 3), 0.6)),
    ),
    Action(
        ("moves moving | right", "slides sliding | right", "drifts drifting | right"),
        lambda t: (Pose(0.2 + 0.6 * t, 0.6),),
        mirrors=False,
    ),
    Action(
        ("moves moving | left", "slides sliding | left", "drifts drifting | left"),
        lambda t: (Pose(0.8 - 0.6 * t, 0.6),),
        mirrors=False,
    ),
    Action(
        ("chases chasing chased", "follows following followed", "pursues pursuing pursued"),
        lambda t: (Pose(0.15 + 0.42 * t, 0.55), Pose(0.52 + 0.3 * t, 0.55)),
    ),
    Action(
        ("falls falling", "drops dropping", "sinks sinking", "plunges plunging"),
        lambda t: (Pose(0.5, 0.18 + 0.6 * t * t),),
    ),
    Action(("hits hitting hit", "bumps bumping bumped", "strikes striking struck"), _knock),
    Action(
        ("bounces bouncing", "hops hopping", "bobs bobbing"),
        lambda t: (Pose(0.5, 0.72 - 0.4 * abs(sin(2 * pi * t))),),
    ),
    Action(
        ("jumps jumping | over", "leaps leaping | over", "vaults vaulting | over"),
        lambda t: (Pose(0.5 - 0.32 * cos(pi * t), 0.7 - 0.42 * sin(pi * t)), Pose(0.5, 0.7)),
    ),
    Action(
        ("rises rising", "climbs climbing", "ascends ascending"),
        lambda t: (Pose(0.5, 0.8 - 0.6 * t),),
    ),
    Action(
        ("grows growing", "expands expanding", "swells swelling"),
        lambda t: (Pose(0.5, 0.5, 0.8 + 1.2 * t),),
    ),
    Action(
        ("pulls pulling pulled", "drags dragging dragged", "tows towing towed"),
        lambda t: (Pose(0.42 + 0.4 * t, 0.6), Pose(0.17 + 0.4 * _after(t, 0.25), 0.6)),
    ),
    Action(("shrinks shrinking", "dwindles dwindling"), lambda t: (Pose(0.5, 0.5, 2 - 1.2 * t),)),
    Action(
        ("orbits orbiting orbited", "encircles encircling encircled"),
        lambda t: (Pose(0.5 + 0.3 * cos(2 * pi * t), 0.5 + 0.3 * sin(2 * pi * t)), Pose(0.5, 0.5)),
    ),
    Action(
        ("rolls rolling", "tumbles tumbling"),
        lambda t: (Pose(0.2 + 0.6 * t, 0.3 + 0.45 * t, angle=2 * pi * t),),
    ),
    Action(
        ("lifts lifting lifted", "raises raising raised", "hoists hoisting hoisted"),
        lambda t: (Pose(0.5, 0.82 - 0.38 * t), Pose(0.5, 0.45 - 0.38 * _after(t, 0.3))),
    ),
    Action(
        ("vanishes vanishing", "disappears disappearing"),
        lambda t: (Pose(0.5, 0.5, float(t < 0.55)),),
    ),
    Action(
        ("shakes shaking", "wobbles wobbling", "trembles trembling"),
        lambda t: (Pose(0.5 + 0.07 * sin(7 * pi * t), 0.55),),
    ),
    Action(
        ("flees fleeing | from", "escapes escaping | from"),
        lambda t: (Pose(0.45 + 0.4 * t, 0.6), Pose(0.2, 0.6)),
    ),
]
