"""Writing the toy data set, in the layout of a user's own data."""

import csv
import json
from pathlib import Path
from random import Random

from vidlex.core.files import write_text
from vidlex.core.progress import progress
from vidlex.data.source import ToyConfig
from vidlex.data.toy.language import describe
from vidlex.data.toy.render import EVENT_SECONDS, render
from vidlex.data.toy.story import draw_story


def generate(folder: Path, config: ToyConfig, seed: int) -> None:
    """Write videos/, captions.csv, and roles.jsonl with each caption's true analysis."""
    (folder / "videos").mkdir(parents=True)
    rows, roles = [], {}
    for number in progress(range(config.videos), "Rendering", "video"):
        name = f"toy{number:05}"
        rng = Random(f"{seed}/{number}")  # a video does not depend on how many there are
        story = draw_story(rng, config.max_events)
        render(story, rng, folder / "videos" / f"{name}.mp4")
        for index in range(len(story.events)):
            span = (index * EVENT_SECONDS, (index + 1) * EVENT_SECONDS)
            for _ in range(config.captions):
                sentence = describe(story, index, rng)
                rows.append((name, sentence.text, *(span if config.max_events > 1 else ("", ""))))
                phrases = {"nouns": sentence.nouns(), "predicate": sentence.predicate()}
                roles[sentence.text] = sentence.roles() | phrases
    with (folder / "captions.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("video", "caption", "start", "end"), *rows]
        )
    write_text(folder / "roles.jsonl", "".join(json.dumps(r) + "\n" for r in roles.values()))
