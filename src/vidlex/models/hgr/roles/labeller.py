"""Semantic roles by rule from spaCy's dependency parse. English only."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from vidlex.models.hgr.roles.spans import Frame, Labelled, Role, without_overlap
from vidlex.text.tagger import analyse

type Token = Any  # spaCy's


def _words(text: str) -> set[str]:
    return set(text.split())


def _table(**groups: str) -> dict[str, str]:
    return {w: name.replace("_", "-") for name, words in groups.items() for w in words.split()}


_BY_RELATION = _table(
    ARG0="agent", ARG1="dobj", ARG2="dative attr acomp oprd", ARGM_NEG="neg", ARGM_DIS="intj"
)
_BY_PREPOSITION = _table(
    ARGM_LOC="in on at inside outside near under behind beside between above below within among "
    "beneath underneath next by upon",
    ARGM_DIR="into onto through across down up along toward towards around over off out past from "
    "away",
    ARGM_TMP="during after before while until since throughout",
    ARGM_MNR="like without via",
    ARG2="to with for as about of against",
)
_BY_ADVERB = _table(
    ARGM_TMP="then now again when always often soon already still once later ever yet first "
    "sometimes recently currently finally ago",
    ARGM_DIR="away around back up down out off forward forwards backward backwards left right "
    "across along by past sideways",
    ARGM_LOC="here there where outside inside outdoors indoors underwater nearby home",
    ARGM_MNR="together fast well how hard",
    ARGM_ADV="really actually probably only definitely certainly simply",
)
_BY_CONJUNCTION = _table(
    ARGM_TMP="while when as after before until once whilst", ARGM_PRP="to so", ARGM_CAU="because"
)
_TIMES = _words("time day night morning evening afternoon week month year hour minute moment")
_COMPANY = _words(
    "man woman boy girl person people child kid friend guy lady him her them other family"
)
# PropBank calls the subject of these ARG1 when they have no object: it undergoes, and does not act.
_UNDERGOING = _words(
    "move fall drop sink rise grow shrink expand appear disappear vanish come arrive become "
    "remain sit stand lie lay stay roll slide drift float spin bounce shake open close break "
    "change start begin end stop continue happen occur die burn boil melt explode crash hang "
    "turn seem"
)
_NOT_PREDICATES = ("amod", "compound", "aux", "auxpass", "prep")
_RELATIVE = ("WP", "WDT")


def label(sentences: Sequence[Sequence[str]]) -> list[Labelled]:
    """Each sentence's frames or, where it has none, its noun phrases and verbs."""
    # The parser learnt from edited text: without a full stop it takes more verbs for nouns.
    closed = [[*words, "."] if words and words[-1][-1].isalnum() else words for words in sentences]
    found = []
    for words, doc in zip(sentences, analyse(closed), strict=True):
        verbs = [w for w in doc if w.pos_ == "VERB" and w.dep_ not in _NOT_PREDICATES]
        verbs = [verb for verb in verbs if verb.lemma_ != "be"]  # "there is" names no action
        sentence = Labelled(list(words), [_frame(verb) for verb in verbs])
        if not sentence.usable():
            sentence = sentence._replace(frames=_missed_verb(doc[: len(words)]) or sentence.frames)
        if not sentence.usable():
            sentence = sentence._replace(loose=_loose(doc[: len(words)]))
        found.append(sentence)
    return found


def _frame(verb: Token) -> Frame:
    particle = _child(verb, "prt")
    joined = particle is not None and particle.i == verb.i + 1
    claims = [Role(verb.i, verb.i + 1 + joined, "V")]
    if particle is not None and not joined:
        claims.append(_span(particle, "C-V"))
    arguments = dict(_arguments(verb))

    noun = verb.head if verb.dep_ == "relcl" else None
    for word, role in arguments.items():
        if noun is not None and word.tag_ in _RELATIVE:  # "a man who sings": the man is the singer
            claims += [_span(word, f"R-{role}"), _span(noun, role, verb)]
        else:
            claims.append(_span(word, role, verb))
    return without_overlap([role for role in claims if role.start < role.end], len(verb.doc))


def _arguments(verb: Token) -> Iterator[tuple[Token, str]]:
    passive = _is_passive(verb)
    patient = _child(verb, "dobj") or _shared_object(verb)
    if patient is not None:
        yield patient, "ARG2" if passive else "ARG1"
    undergoes = passive or (patient is None and verb.lemma_.lower() in _UNDERGOING)
    if (subject := _subject(verb)) is not None:
        yield subject, "ARG1" if undergoes else "ARG0"

    vacant = patient is None and not undergoes  # ARG1 is still to be filled
    for child in verb.children:
        role = None
        if child.dep_ in ("ccomp", "xcomp"):
            role, vacant = "ARG1" if vacant else "ARG2", False
        elif child.dep_ == "prep":
            role = _preposition_role(child.lower_, _child(child, "pobj"))
            if vacant and (
                child.lower_ in ("about", "of")
                or (
                    child.lower_ in ("at", "for", "to")
                    and verb.lemma_ in ("look", "listen", "wait")
                )
            ):
                role, vacant = "ARG1", False
        elif child.dep_ in ("advmod", "npadvmod"):
            other = "ARGM-MNR" if child.lower_.endswith("ly") else "ARGM-ADV"
            role = "ARGM-TMP" if child.lemma_ in _TIMES else _BY_ADVERB.get(child.lower_, other)
        elif child.dep_ == "advcl":
            role = _BY_CONJUNCTION.get(child.left_edge.lower_, "ARGM-ADV")
        elif child.dep_ == "aux":
            role = "ARGM-MOD" if child.tag_ == "MD" else None
        elif child.dep_ != "dobj":
            role = _BY_RELATION.get(child.dep_)
        if role:
            yield child, role


def _child(word: Token, *relations: str) -> Token | None:
    return next((child for child in word.children if child.dep_ in relations), None)


def _is_passive(verb: Token) -> bool:
    if _child(verb, "auxpass", "nsubjpass", "agent") is not None:
        return bool(verb.tag_ != "VBG")
    if verb.tag_ != "VBN" or _child(verb, "aux", "nsubj", "dobj") is not None:
        return False
    return _is_passive(verb.head) if verb.dep_ == "conj" else True


def _subject(verb: Token) -> Token | None:
    """Its own, or the one that it takes from the word it hangs on."""
    if (own := _child(verb, "nsubj", "nsubjpass", "csubj")) is not None:
        return own
    above = verb.head.head if verb.dep_ == "pcomp" else verb.head
    if verb.dep_ in ("acl", "relcl") or (verb.dep_ == "conj" and above.pos_ == "NOUN"):
        # In "a man in a suit talking", the parser hangs the verb on the nearest noun.
        top = above
        while top.dep_ == "pobj" and top.head.lower_ in ("in", "with", "without"):
            top = top.head.head
        return top if top.pos_ in ("NOUN", "PROPN", "PRON") else _subject(top) or above
    if verb.dep_ in ("conj", "xcomp", "advcl", "pcomp") and above.pos_ in ("VERB", "AUX"):
        controller = _child(above, "dobj") if verb.dep_ == "xcomp" else None
        return controller or _subject(above)
    return None


def _shared_object(verb: Token) -> Token | None:
    """In "peels and chops an onion", the onion is peeled too."""
    other = _child(verb, "conj")
    if other is None or other.i != verb.i + 2 or verb.lemma_ in _UNDERGOING:
        return None
    return _child(other, "dobj")


def _preposition_role(preposition: str, noun: Token | None) -> str:
    lemma = noun.lemma_.lower() if noun is not None else ""
    if lemma in _TIMES:
        return "ARGM-TMP"
    if preposition == "with" and lemma in _COMPANY:
        return "ARGM-COM"
    return _BY_PREPOSITION.get(preposition, "ARGM-ADV")


def _span(head: Token, role: str, verb: Token | None = None) -> Role:
    """A word with all that hangs on it, less punctuation at the edges and the verb's own clause."""
    doc, start, end = head.doc, head.left_edge.i, head.right_edge.i + 1
    if verb is not None and head.is_ancestor(verb):
        clause = [verb, *verb.ancestors]
        verb = [w for w in clause[: clause.index(head)] if w.pos_ == "VERB"][-1]
        if head.i < verb.i:
            end = verb.left_edge.i
        else:
            start = verb.right_edge.i + 1
    while start < end and (doc[end - 1].is_punct or doc[end - 1].dep_ == "cc"):
        end -= 1
    while start < end and doc[start].is_punct:
        start += 1
    return Role(start, end, role)


def _missed_verb(words: Any) -> list[Frame]:
    """A frame read left to right, where the tagger took the verb for part of a noun phrase.

    It does so in "a band playing music" and "a red ball bounces".
    """

    def verbal(before: Token, word: Token) -> bool:
        if word.lower_.endswith("ing"):
            return before.pos_ in ("NOUN", "PROPN", "PRON", "AUX")
        singular = before.tag_ == "NN" and words[0].lower_ in ("a", "an")
        return word.tag_ == "NNS" and (
            singular or word.doc[word.i + 1 :][:1].text in ("a", "an", "the")
        )

    verb = next((word.i for before, word in pairwise(words) if verbal(before, word)), None)
    if verb is None:
        return []
    cuts = [w.i for w in words[verb + 1 :] if w.lower_ in _BY_PREPOSITION and w.lower_ != "of"]
    edges = [*cuts, len(words)]
    undergoes = edges[0] == verb + 1 and words[verb].lemma_ in _UNDERGOING
    roles = [
        Role(0, verb - (words[verb - 1].pos_ == "AUX"), "ARG1" if undergoes else "ARG0"),
        Role(verb, verb + 1, "V"),
        Role(verb + 1, edges[0], "ARG1"),
        *(Role(a, b, _preposition_role(words[a].lower_, words[b - 1])) for a, b in pairwise(edges)),
    ]
    return [[role for role in roles if role.start < role.end]]


def _loose(words: Any) -> list[Role]:
    nouns = [Role(chunk.start, chunk.end, "NOUN") for chunk in words.noun_chunks]
    nouns = nouns or [Role(w.i, w.i + 1, "NOUN") for w in words if w.tag_.startswith("NN")]
    return nouns + [Role(w.i, w.i + 1, "V") for w in words if w.tag_.startswith("VB")]
