import json
from collections import Counter
from random import Random

import numpy as np
import pytest

import vidlex
from vidlex.data.source import ToyConfig
from vidlex.data.toy.generate import generate
from vidlex.data.toy.language import describe
from vidlex.data.toy.render import render
from vidlex.data.toy.story import Happening, Story, Thing, draw_story
from vidlex.data.toy.world import ACTIONS, COLOURS, KINDS, SCENES
from vidlex.video.decode import VideoFile
from vidlex.video.extractors.blobs import blobs
from vidlex.video.extractors.scene import scene


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


def test_generation_is_seeded_and_passes_the_audit(tmp_path):
    for name, seed in {"a": 0, "b": 0, "c": 1}.items():
        generate(tmp_path / name, ToyConfig(12, 3, max_events=3), seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    report = vidlex.check(tmp_path / "a")
    assert report["problems"] == report["repairs"] == []
    assert sum(counts["clips"] for counts in report["counts"].values()) > 12
    for line in (tmp_path / "a/roles.jsonl").read_text().splitlines():
        words, [frame], nouns, predicate = json.loads(line).values()
        assert set(nouns) <= set(words)
        assert " ".join(words).endswith(predicate)
        assert frame["verb"] in predicate.split()[:2]
        assert len(frame["tags"]) == len(words)
        assert words[frame["tags"].index("B-V")] == frame["verb"]


def story_of(action=ACTIONS[0], kind="box", colour="red scarlet crimson", place=SCENES[0], times=1):
    kind = next(name for name in KINDS if name.startswith(kind))
    things = (Thing(kind, colour), Thing("star starfish", "cyan turquoise"))[
        : 1 + action.transitive
    ]
    return Story(place, (Happening(action, things, False, (0, 0), 0.09),) * times)


def test_roles_follow_the_story_in_active_and_passive():
    sentences = [describe(story_of(), 0, Random(n)) for n in range(200)]
    for sentence in sentences:
        roles = dict(sentence.phrases)
        assert "cyan" not in roles["ARG0"]
        assert "red" not in roles["ARG1"].split()
    assert {sentence.phrases[0][0] for sentence in sentences} == {"ARG0", "ARG1", "ARGM-LOC"}


def test_later_sentences_depend_on_earlier_events():
    assert describe(story_of(times=2), 1, Random(0)).text.endswith("again")
    stories = [draw_story(Random(n), 3) for n in range(200)]
    later = " | ".join(describe(s, 1, Random(1)).text for s in stories if len(s.events) > 1)
    first = {word for s in stories for word in describe(s, 0, Random(1)).text.split()}
    assert "it " in later
    assert "the other one" in later
    assert not first & {"it", "other", "again"}


def test_words_have_a_long_tail():
    rng = Random(0)
    texts = (describe(draw_story(rng, 1), 0, rng).text for _ in range(4000))
    counts = np.array(sorted(Counter(" ".join(texts).split()).values(), reverse=True))
    assert len(counts) > 200
    assert counts[: len(counts) // 5].sum() > 0.75 * counts.sum()


@pytest.mark.parametrize(
    ("name", "choices"),
    [("action", ACTIONS), ("kind", KINDS), ("colour", COLOURS), ("place", SCENES)],
)
def test_everything_that_is_named_can_be_told_apart_in_the_pixels(tmp_path, name, choices):
    def features(choice, seed):
        story = story_of(**{"action": ACTIONS[1], name: choice})
        render(story, Random(seed), tmp_path / "a.mp4")
        with VideoFile(tmp_path / "a.mp4") as file:
            pixels = file.sample(8).pixels
        return (scene if name == "place" else blobs)(pixels)["features"].ravel()

    first, second = (np.stack([features(choice, seed) for choice in choices]) for seed in (0, 1))
    if name == "place":  # the horizon moves, so compare the top and bottom bands
        first, second = (
            x.reshape(len(x), 8, 6, 3)[:, 0, [0, 5]].reshape(-1, 6) for x in (first, second)
        )
    nearest = np.linalg.norm(first[:, None] - second, axis=-1).argmin(1)
    assert nearest.tolist() == list(range(len(choices)))
