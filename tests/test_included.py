"""The captioner that comes with the package."""

import json

from support import cli

from vidlex.commands.caption import INCLUDED
from vidlex.pipeline.run import Run
from vidlex.text.tokens import ends_badly


def test_it_is_small_and_holds_no_captions():
    assert sum(path.stat().st_size for path in INCLUDED.iterdir()) < 20e6
    assert Run.load(INCLUDED).model.precedents is None


def test_it_says_sensible_things_of_another_data_set(real):
    done = cli("caption", real / "msvd", "--json")
    said = [item["caption"].split() for item in json.loads(done.stdout)]
    assert len(said) == 16
    assert len(set(map(tuple, said))) >= 12
    assert not any(map(ends_badly, said))
