"""Drawing at random what happens in one video."""

from dataclasses import dataclass
from random import Random

from vidlex.data.toy.world import ACTIONS, COLOURS, KINDS, SCENES, Action, Scene, zipf


@dataclass(frozen=True)
class Thing:
    kind: str
    colour: str


@dataclass(frozen=True)
class Happening:
    action: Action
    things: tuple[Thing, ...]  # the agent, then the patient if there is one
    mirrored: bool
    shift: tuple[float, float]
    radius: float


@dataclass(frozen=True)
class Story:
    scene: Scene
    events: tuple[Happening, ...]


def draw_story(rng: Random, max_events: int) -> Story:
    """Two things in one scene. Later events tend to keep the agent or repeat the action."""
    first = zipf(rng, list(COLOURS))
    second = zipf(rng, [colour for colour in COLOURS if colour != first])
    cast = [Thing(zipf(rng, list(KINDS)), colour) for colour in (first, second)]
    events: list[Happening] = []
    for _ in range(rng.randint(1, max_events)):
        action = events[-1].action if events and rng.random() < 0.25 else zipf(rng, ACTIONS)
        if events and rng.random() < 0.35:
            cast.reverse()
        events.append(
            Happening(
                action,
                tuple(cast[: 1 + action.transitive]),
                mirrored=action.mirrors and rng.random() < 0.5,
                shift=(rng.uniform(-0.04, 0.04), rng.uniform(-0.06, 0.06)),
                radius=rng.uniform(0.085, 0.1),
            )
        )
    return Story(zipf(rng, SCENES), tuple(events))
