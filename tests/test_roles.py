import json
from random import Random

import pytest
from support import write_json

from vidlex.core.errors import VidlexError
from vidlex.data.toy.language import describe
from vidlex.data.toy.story import draw_story
from vidlex.models.hgr.graph import ROLES, Graph, role_id
from vidlex.models.hgr.preparation import given_roles, parsed_roles
from vidlex.models.hgr.roles.agreement import role_scores
from vidlex.models.hgr.roles.alterations import KINDS, Alterer
from vidlex.models.hgr.roles.labeller import label
from vidlex.models.hgr.roles.reader import read_roles
from vidlex.models.hgr.roles.spans import Labelled, Role, frame_from_tags


def spelt(sentence):
    return [
        ", ".join(f"{r.label} {' '.join(sentence.words[r.start : r.end])}" for r in f)
        for f in sentence.usable()
    ]


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("a truck is washed by two men", ["ARG1 a truck, V washed, ARG0 by two men"]),
        (
            "a man cuts bread and eats it",
            ["ARG0 a man, V cuts, ARG1 bread", "ARG0 a man, V eats, ARG1 it"],
        ),
        (
            "a woman is peeling and chopping an onion",
            [f"ARG0 a woman, V {v}, ARG1 an onion" for v in ("peeling", "chopping")],
        ),
        ("a girl putting on makeup", ["ARG0 a girl, V putting on, ARG1 makeup"]),
        ("he picks the box up", ["ARG0 he, V picks, ARG1 the box, C-V up"]),
        ("she pours milk into a cup", ["ARG0 she, V pours, ARG1 milk, ARGM-DIR into a cup"]),
        (
            "kids are playing in a park at night",
            ["ARG0 kids, V playing, ARGM-LOC in a park, ARGM-TMP at night"],
        ),
        ("there is a man who rides a bike", ["ARG0 a man, R-ARG0 who, V rides, ARG1 a bike"]),
        (
            "a band playing music on a stage",
            ["ARG0 a band, V playing, ARG1 music, ARGM-LOC on a stage"],
        ),
    ],
)
def test_roles_from_the_parse(text, frames):
    assert spelt(parsed_roles([text])[text]) == frames


def test_a_caption_without_a_verb_gets_its_noun_phrases():
    [graph] = map(Graph.build, label([["a", "scene", "from", "a", "ballet"]]))
    assert [graph.phrase(node) for node in graph.entities] == ["a scene", "a ballet"]
    assert not graph.actions
    assert not graph.links


@pytest.mark.parametrize(
    "text", ["?", "dogs", "ing ing", "犬 が 走る", "and and and", "runs " * 80]
)
def test_any_caption_has_a_graph_within_its_words(text):
    [graph] = map(Graph.build, label([text.split()]))
    assert all(
        0 <= n.start < n.end <= len(graph.words) <= 30 for n in graph.actions + graph.entities
    )
    assert len(graph.actions) <= 4
    assert len(graph.entities) <= 6


def test_a_phrase_is_one_node_for_each_role():
    tags = [
        "B-ARG0 I-ARG0 B-V B-ARG1 O O O",
        "I-ARG0 I-ARG0 O B-ARG2 O B-V B-ARG1",
        "O O O O B-V O O",
    ]
    words = ["a", "man", "cuts", "bread", "and", "eats", "it"]
    graph = Graph.build(Labelled(words, [frame_from_tags(row.split()) for row in tags]))
    assert [graph.phrase(node) for node in graph.actions] == ["cuts", "eats"]
    assert [graph.phrase(node) for node in graph.entities] == ["a man", "bread", "bread", "it"]
    assert graph.links == [(0, 0), (0, 1), (1, 0), (1, 2), (1, 3)]
    assert [ROLES[role_id(name)] for name in ("C-V", "R-ARG0", "ARGM-NEG")] == ["V", "ARG0", "NOUN"]


ENTRY = {
    "words": ["The", "man", "'s", "dog", ",", "Rex", ",", "runs", "."],
    "verbs": [{"verb": "runs", "tags": ["B-ARG0", *["I-ARG0"] * 6, "B-V", "O"]}],
}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_json_lines_with_any_line_end(tmp_path, end):
    (tmp_path / "roles.jsonl").write_bytes(2 * (json.dumps(ENTRY) + end).encode())
    assert [sentence.words for sentence in read_roles(tmp_path / "roles.jsonl")] == [
        ENTRY["words"]
    ] * 2


@pytest.mark.parametrize("document", [ENTRY, [ENTRY], {"any name": ENTRY}])
def test_given_roles_are_matched_whatever_their_tokens(tmp_path, document):
    found = given_roles(
        write_json(tmp_path / "roles.json", document), ["the man's dog rex runs", "no"]
    )
    assert {text: spelt(s) for text, s in found.items()} == {
        "the man's dog rex runs": ["ARG0 the man s dog rex, V runs"]
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"words": ["a"]}, "9 tags for 1 words"),
        ({"words": "a dog"}, "list of strings"),
        ({"words": ["a"], "verbs": [{"tags": ["ARG0"]}]}, "the tag 'ARG0'"),
        ({"verbs": [{}]}, "'tags' is missing"),
    ],
)
def test_bad_roles_name_the_item(tmp_path, change, message):
    with pytest.raises(VidlexError, match=rf"roles.json, item 2: .*{message}"):
        read_roles(write_json(tmp_path / "roles.json", [ENTRY, ENTRY | change]))


def test_role_scores_count_exact_spans():
    true = Labelled(list("abcd"), [[Role(0, 1, "ARG0"), Role(1, 2, "V"), Role(2, 4, "ARG1")]])
    found = Labelled(list("abcd"), [[Role(0, 1, "ARG1"), Role(1, 2, "V"), Role(2, 3, "ARG1")]])
    scores = {name: row["F1"] for name, row in role_scores([found], [true]).items()}
    assert scores == {"verbs": 100, "spans": 50, "spans and roles": 0, "ARG0 and ARG1": 0}


def test_the_labeller_agrees_with_the_toy_generator(tmp_path):
    rng = Random(0)
    entries = [describe(draw_story(rng, 1), 0, rng).roles() for _ in range(400)]
    (tmp_path / "roles.jsonl").write_text("\n".join(map(json.dumps, entries)))
    truth = read_roles(tmp_path / "roles.jsonl")
    scores = role_scores(label([sentence.words for sentence in truth]), truth)
    assert scores["verbs"]["F1"] > 88
    assert scores["spans and roles"]["F1"] > 68


def test_the_labeller_agrees_with_propbank(real):
    truth = read_roles(real / "roles/ewt_dev.jsonl")
    scores = role_scores(label([sentence.words for sentence in truth]), truth)
    assert scores["verbs"]["F1"] > 90
    assert scores["spans and roles"]["F1"] > 55


def test_five_kinds_of_altered_caption():
    true, other = label(
        [
            text.split()
            for text in (
                "a woman is feeding a dog in the garden",
                "a boy is washing a car in the street",
            )
        ]
    )
    found = Alterer([other])([true], {true.text}, Random(0))
    assert [spelt(found[kind][1])[0] for kind in KINDS if kind != "replace persons"] == [
        "ARG0 a dog, V feeding, ARG1 a woman, ARGM-LOC in the garden",
        "ARG0 a woman, V washing, ARG1 a dog, ARGM-LOC in the garden",
        "ARG0 a woman, V feeding, ARG1 a dog, ARGM-LOC in the street",
        "ARG0 a woman, V feeding, ARG1 a dog",
    ]
    assert found["replace persons"][1].text in (
        true.text.replace("woman", "boy"),
        true.text.replace("dog", "car"),
    )
    # What is true of the clip is never offered as wrong.
    assert set(Alterer([true])([true], {true.text, "a woman is feeding a dog"}, Random(0))) == {
        "switch roles"
    }
