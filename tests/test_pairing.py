"""Which references each prediction is scored against. No metric is computed here."""

import json

import pytest

from vidlex.core.errors import VidlexError
from vidlex.data.layouts import read_corpus
from vidlex.data.outputs import activitynet_results, coco_results
from vidlex.data.pairing import pair
from vidlex.data.source import Source


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    return write


def paired(predictions, *references, paragraph=False, subset=False):
    pairs = pair(predictions, references, paragraph, subset)
    return {str(clip): tuple(found) for clip, found in pairs.items()}


def coco(**captions):
    return [{"image_id": video, "caption": text} for video, text in captions.items()]


MINE, THEIRS = {"a": "my cat", "b": "my dog"}, {"a": "their cat", "b": "their dog"}
TRUTHS = {"a": ["a cat", "the cat"], "b": ["a dog", "the dog"]}


@pytest.mark.parametrize(
    ("name", "rival", "truths"),
    [
        ("b.json", coco(**THEIRS), TRUTHS),
        ("b.json", THEIRS, TRUTHS),
        ("b.tsv", "a\ttheir cat\nb\ttheir dog", TRUTHS),
        ("b.json", {"predictions": coco(**THEIRS)}, TRUTHS),
        ("b.csv", "video,hypothesis\na,their cat\nb,their dog", TRUTHS),
        ("runs/b.json", THEIRS, {"a": "a cat", "b": "a dog"}),
        ("runs/a.json", MINE, TRUTHS),
    ],
)
def test_a_system_is_no_reference(write, name, rival, truths):
    files = write("runs/a.json", MINE), write(name, rival), write("labels.json", truths)
    with pytest.raises(VidlexError, match=f"{name} is given as references.*vidlex compare"):
        paired(*files)


def test_files_of_references_add_up(write):
    mine = write("mine.json", MINE)
    first, second = (write(f"{n}.json", {"a": f"cat {n}", "b": f"dog {n}"}) for n in (1, 2))
    assert paired(mine, first, second)["a"] == (["my cat"], ["cat 1", "cat 2"])
    more = write("more_references.json", THEIRS)
    assert paired(mine, write("t.json", TRUTHS), more)["b"][1] == ["a dog", "the dog", "their dog"]
    assert paired(mine, mine)["a"] == (["my cat"], ["my cat"])


SEGMENTS = """video,caption,start,end,split
clips/007.mp4,it lands,4,6,test
007,it comes down,4,6,test
clips/007.mp4,...,6,7,test
clips/007.mp4,no length,3,3,test
clips/007.mp4,a bird flies,0,4,test
cats/1.mp4,a cat sits,0,1,test
dogs/1.mp4,a dog sits,0,1,train
"""


def test_a_study_is_scored_against_its_own_captions(write):
    table = write("captions.csv", SEGMENTS)
    said = write("said.json", coco(**{"007#1": "x", "007#2": "y", "cats/1.mp4#1": "z"}))
    assert list(paired(said, table).values()) == [
        (["x"], ["it lands", "it comes down"]),
        (["y"], ["a bird flies"]),
        (["z"], ["a cat sits"]),
    ]
    paragraph, references = paired(said, table, paragraph=True)["clips/007.mp4"]
    assert paragraph == ["y", "x"]
    assert references[0].startswith("a bird flies")


@pytest.mark.parametrize("times", [[""], ["0,1", "1,2"]], ids=["whole videos", "segments"])
def test_a_studys_output_files_meet_its_clips_references(write, tmp_path, times):
    rows = [
        f"{n:03}.mp4,clip {n} at {span.replace(',', ' to ')} told {way},{span or ','}"
        for n in range(30)
        for span in times
        for way in ("once", "again")
    ]
    table = write("captions.csv", "video,caption,start,end\n" + "\n".join(rows))
    corpus = read_corpus(tmp_path, Source(folder="."))
    clips = corpus.clips("test")
    said = write("said.json", coco_results(clips, [clip.id for clip in clips]))
    found = {p[0]: references for p, references in paired(said, table, subset=True).values()}
    assert found == {clip.id: clip.captions for clip in clips}

    videos = [[clip for clip in clips if clip.video is video] for video in corpus.split("test")]
    told = write("told.json", activitynet_results(videos, [["x"] * len(times)] * len(videos)))
    found = paired(told, table, paragraph=True, subset=True)
    assert [references for _, references in found.values()] == [
        [" ".join(clip.captions[way] for clip in video) for way in (0, 1)] for video in videos
    ]


@pytest.mark.parametrize(
    ("said", "subset", "message"),
    [
        ({"007": "x"}, True, "the references divide 007 into"),
        ({"007#3": "x"}, True, "no references for 007#3"),
        ({"007#1": "x"}, True, "007 has 1 numbered segments, and 2"),
        ({"1#1": "x"}, True, "cats/1.mp4, dogs/1.mp4 are different videos"),
        ({"007#1": "x", "007#2": "y"}, False, "no prediction for cats/1.mp4"),
    ],
)
def test_unclear_clips_are_refused(write, said, subset, message):
    with pytest.raises(VidlexError, match=message):
        paired(write("said.json", said), write("captions.csv", SEGMENTS), subset=subset)


EVENTS = [
    {"sentence": "it stops.", "timestamp": [5, 9]},
    {"sentence": "a dog runs.", "timestamp": [0, 6]},
]
FORMS = [
    {"version": "1", "results": {"v": EVENTS}},
    {"v": EVENTS},
    {"v": ["a dog runs.", "it stops."]},
    {"v": "a dog runs. it stops."},
    {"v": {"timestamps": [[5, 9], [0, 6]], "sentences": ["it stops.", "a dog runs."]}},
    {"database": {"v": {"subset": "validation", "annotations": EVENTS}}},
    coco(v="a dog runs. it stops."),
    "\ufeffVideo;Caption;Start;End\r\nv;it stops.;5;9\r\n\r\nv;a dog runs.;0;6\r\n",
    "video,caption\nv,a dog runs.\nv,it stops.\n",
]


@pytest.mark.parametrize("content", FORMS)
def test_every_form_is_the_same_paragraph_on_either_side(write, content):
    path = write("p.csv" if isinstance(content, str) else "p.json", content)
    expected = (["a dog runs.", "it stops."], ["a dog runs. it stops."])
    assert paired(path, path, paragraph=True) == {"v": expected}


@pytest.mark.parametrize(
    ("name", "content", "references"),
    [
        ("r.json", {"v": {"timestamps": [[0, 1], [0, 1]], "sentences": ["a", "b"]}}, ["a b"]),
        ("r.csv", "video,caption,start,end\nv,a,0,1\nv,b,0,1\nv,c,1,2\n", ["a c", "b c"]),
        ("r.json", {"v": ["A b. C d.", "E f. G h."]}, ["A b. C d.", "E f. G h."]),
        ("r.json", {"v": {"references": ["a b", "c d"]}}, ["a b", "c d"]),
    ],
)
def test_alternative_paragraphs_are_told_from_sentences(write, name, content, references):
    said = write("said.json", {"v": ["one", "two"]})
    assert paired(said, write(name, content), paragraph=True)["v"][1] == references


def test_texts_that_could_be_either_are_refused(write):
    said = write("said.json", {"v": "chop the onion fry it well"})
    with pytest.raises(VidlexError, match="sentences of one paragraph, or alternative"):
        paired(said, write("r.json", {"v": ["chop the onion", "fry it well"]}), paragraph=True)
