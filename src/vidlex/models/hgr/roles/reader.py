"""Semantic roles that the user already has, in the JSON of AllenNLP's labeller."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from vidlex.data.documents import read_json, reading
from vidlex.models.hgr.roles.spans import Labelled, Role, frame_from_tags
from vidlex.text.tokens import tokenize


def read_roles(path: Path) -> list[Labelled]:
    """From JSON Lines, a list, or a mapping from sentences, of `{"words", "verbs": [{"tags"}]}`.

    Where a verb has a `upos`, only VERB counts.
    """
    document = read_json(path)
    if isinstance(document, dict):
        document = [document] if "words" in document else list(document.values())
    sentences = []
    for number, entry in enumerate(document if isinstance(document, list) else [document], 1):
        with reading(path, f"item {number}"):
            words, frames = entry["words"], []
            if not isinstance(words, list) or not all(isinstance(w, str) and w for w in words):
                raise TypeError("words must be a list of strings, none empty")
            for verb in entry["verbs"]:
                if len(verb["tags"]) != len(words):
                    raise ValueError(f"{len(verb['tags'])} tags for {len(words)} words")
                if verb.get("upos", "VERB") == "VERB":
                    frames.append(frame_from_tags([tag.strip().upper() for tag in verb["tags"]]))
            sentences.append(Labelled(words, frames))
    return sentences


def with_our_tokens(sentence: Labelled) -> Labelled:
    """In lower case and without punctuation."""
    pieces = [tokenize(word) for word in sentence.words]
    edges = [0, *accumulate(map(len, pieces))]
    frames = [
        [Role(edges[a], edges[b], label) for a, b, label in frame if edges[a] < edges[b]]
        for frame in sentence.frames
    ]
    return Labelled([token for piece in pieces for token in piece], frames)


def spelling(words: Sequence[str]) -> str:
    """What a sentence has in common under any tokenizer."""
    return "".join(filter(str.isalnum, "".join(words)))
