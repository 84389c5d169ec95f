"""The captioner that comes with the package."""

import json

from support import cli

from vidlex.commands.caption import INCLUDED
from vidlex.pipeline.run import Run
from vidlex.text.tokens import ends_badly
from vidlex.video.files import video_files


def test_it_is_small_and_holds_no_captions():
    assert sum(path.stat().st_size for path in INCLUDED.iterdir()) < 20e6
    assert Run.load(INCLUDED).model.precedents is None


def test_it_says_sensible_things_of_another_data_set(real):
    done = cli("caption", *video_files(real / "msvd")[:6], "--json")
    said = [item["caption"].split() for item in json.loads(done.stdout)]
    assert len(said) == 6
    assert len(set(map(tuple, said))) >= 5
    assert not any(map(ends_badly, said))
