import json

import pytest
from support import cli, write_json

import vidlex
from vidlex.metrics.baselines import with_shuffled_events
from vidlex.metrics.paragraphs import diversity
from vidlex.report.timeline import with_repeats_marked
from vidlex.text.paragraphs import normalise


def test_the_published_svpc_scores(real):
    files = [
        real / f"published/svpc_youcook2_{name}.json"
        for name in ("predictions", "references", "scores")
    ]
    done = cli("score", *files[:2], "--paragraph", "--json")
    ours, theirs = json.loads(done.stdout), json.loads(files[2].read_text())
    names = {"BLEU-4": "Bleu_4", "METEOR": "METEOR", "ROUGE-L": "ROUGE_L", "CIDEr": "CIDEr"}
    assert {n: ours[n] for n in names} == pytest.approx(
        {n: 100 * theirs[k] for n, k in names.items()}, abs=1e-6
    )
    assert '"letters"' in done.stderr


def test_the_two_normalisations():
    text = "The man's 2 dogs run, fast. They stop."
    assert normalise(text) == "the man s dogs run fast they stop"
    assert (
        normalise(text, "punctuation", reference=True) == "the man's 2 dogs run, fast . they stop ."
    )
    assert normalise(text, "punctuation") == text.lower()


def test_diversity_pools_a_videos_sentences_and_never_crosses_them():
    measures = diversity([["A b c d, e.", "a b c d"], ["a b", "c d"], [""], []])
    assert measures["Div@2"].value == pytest.approx(100 * (4 / 9 + 2 / 4) / 2)
    assert measures["R@4"].value == pytest.approx(100 * (1 / 3 + 0) / 2)
    assert with_repeats_marked(["a b c d", "<x> a b c d e"]) == [
        "a b c d",
        '&lt;x&gt; <mark class="repeat">a b c d</mark> e',
    ]


@pytest.fixture
def files(tmp_path):
    first = {"v_1": "A dog runs far away. It stops.", "v_2": "Two cats sleep here. One wakes up."}
    second = {"v_1": "A brown animal moves around a lot."}
    said = {
        "1": ["a brown animal moves around a lot"],
        "2": ["two cats sleep here .", "one wakes up ."],
    }
    return [
        write_json(tmp_path / f"{n}.json", value) for n, value in enumerate([said, first, second])
    ]


def test_several_references_and_both_normalisations_through_the_commands(files):
    assert vidlex.score(*files, paragraph=True)["ROUGE-L"] == pytest.approx(100)
    done = cli("compare", files[0], *files, "--paragraph", "--normalisation", "punctuation")
    assert '"punctuation" normalisation' in done.stdout
    [row] = [line.split() for line in done.stdout.splitlines() if line.startswith("ROUGE-L")]
    assert 90 < float(row[1]) < 100
    assert row[3] == "+0.00"


@pytest.mark.parametrize(
    ("said", "options", "message"),
    [
        ({"1": "a"}, {}, "no prediction for v_2"),
        ({"1": "a", "v_1": "b", "2": "c"}, {}, "a second prediction for v_1"),
        ({"1": [{"timestamp": [0, 1]}], "2": "c"}, {}, "video 1: 'caption' is missing"),
        ({"1": "a", "2": "c"}, {"normalisation": "words"}, "neither letters nor punctuation"),
    ],
)
def test_bad_paragraphs_are_refused_by_name(files, said, options, message):
    with pytest.raises(vidlex.VidlexError, match=message):
        vidlex.score(write_json(files[0], said), *files[1:], paragraph=True, **options)


def test_shuffled_video_keeps_each_number_of_events_and_no_paragraph():
    paragraphs = [[f"v{n}"] * size for n, size in enumerate([2, 2, 3, 1, 7, 2])]
    for own, blind in zip(paragraphs, with_shuffled_events(paragraphs, 0), strict=True):
        assert len(own) == len(blind)
        assert not set(own) & set(blind)
