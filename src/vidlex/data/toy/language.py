"""Describing a story's events in varied words, with each word's true semantic role."""

from random import Random
from typing import NamedTuple

from vidlex.data.toy.story import Story, Thing
from vidlex.data.toy.world import KINDS, SCENES, zipf

SYNONYM_EXPONENT = 2.2
_VAGUE = "shape object thing"
_NOUNS = set(" ".join([_VAGUE, *KINDS, *(scene.names for scene in SCENES)]).split())


class Sentence(NamedTuple):
    phrases: list[tuple[str, str]]  # PropBank role, or "O", and words

    @property
    def text(self) -> str:
        return " ".join(words for _, words in self.phrases)

    def roles(self) -> dict[str, object]:
        """Words and BIO tags, in the shape of AllenNLP's semantic role labeller."""
        tags = [
            "O" if role == "O" else f"{'I' if n else 'B'}-{role}"
            for role, words in self.phrases
            for n in range(len(words.split()))
        ]
        verb = next(words for role, words in self.phrases if role == "V")
        return {"words": self.text.split(), "verbs": [{"verb": verb, "tags": tags}]}

    def nouns(self) -> list[str]:
        heads = (words.split()[-1] for _, words in self.phrases)
        return list(dict.fromkeys(word for word in heads if word in _NOUNS))

    def predicate(self) -> str:
        first = next(n for n, (role, _) in enumerate(self.phrases) if role in ("O", "V"))
        return " ".join(words for _, words in self.phrases[first:])


def describe(story: Story, index: int, rng: Random) -> Sentence:
    """One wording of an event. After the first, it leans on what has been said."""
    event, earlier = story.events[index], story.events[:index]
    known = {thing for before in earlier for thing in before.things}
    mentions = [_mention(thing, thing in known, rng) for thing in event.things]
    if earlier and event.things[0] in known and rng.random() < 0.7:
        mentions[0] = "it" if event.things[0] == earlier[-1].things[0] else "the other one"

    forms, _, particle = zipf(rng, event.action.verbs, SYNONYM_EXPONENT).partition(" | ")
    simple, progressive, *participle = forms.split()
    style = rng.random()
    if participle and style < 0.12 and not earlier:
        phrases = [("ARG1", mentions[1]), ("O", "is"), ("V", participle[0])]
        phrases.append(("ARG0", f"by {mentions[0]}"))
    else:
        # PropBank calls a thing that merely moves or changes ARG1, even as the subject.
        phrases = [("ARG0" if event.action.transitive else "ARG1", mentions[0])]
        phrases += [("V", simple)] if style < 0.55 else [("O", "is"), ("V", progressive)]
        if rest := " ".join(filter(None, [particle, *mentions[1:]])):
            phrases.append(("ARGM-DIR" if particle else "ARG1", rest))

    if earlier:
        if (event.action, event.things) == (earlier[-1].action, earlier[-1].things):
            return Sentence([*phrases, ("ARGM-TMP", "again")])
        return Sentence([("ARGM-TMP", "then"), *phrases] if rng.random() < 0.5 else phrases)
    place = ("ARGM-LOC", f"{story.scene.preposition} the {_word(story.scene.names, rng)}")
    where = rng.random()
    return Sentence([place, *phrases] if where < 0.1 else phrases + [place] * (where < 0.65))


def _word(synonyms: str, rng: Random) -> str:
    return zipf(rng, synonyms.split(), SYNONYM_EXPONENT)


def _mention(thing: Thing, known: bool, rng: Random) -> str:
    """As people do, a caption sometimes leaves out the colour or settles for a vague noun."""
    noun = _word(_VAGUE if rng.random() < 0.12 else thing.kind, rng)
    words = f"{_word(thing.colour, rng)} {noun}" if rng.random() < 0.8 else noun
    vowel = words[0] in "aeiou" or words.startswith("hour")
    return f"{'the' if known else 'an' if vowel else 'a'} {words}"
