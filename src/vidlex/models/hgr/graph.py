"""HGR's role graph: an event node for the sentence, an action for each verb, and their entities."""

from typing import NamedTuple, Self

from vidlex.models.hgr.roles.spans import Labelled, Role

MAX_WORDS, MAX_ACTIONS, MAX_ENTITIES = 30, 4, 6
ROLES = (
    *("V", "ARG1", "ARG0", "ARG2", "ARG3", "ARG4", "ARGM-LOC", "ARGM-MNR", "ARGM-TMP"),
    *("ARGM-DIR", "ARGM-ADV", "ARGM-PRP", "ARGM-PRD", "ARGM-COM", "ARGM-MOD", "NOUN"),
)


def role_id(label: str) -> int:
    plain = label.removeprefix("C-").removeprefix("R-")
    return ROLES.index(plain if plain in ROLES else "NOUN")


class Graph(NamedTuple):
    """The event node is implicit: it covers all words, and is linked to every action."""

    words: list[str]
    actions: list[Role]
    entities: list[Role]
    links: list[tuple[int, int]]  # an action and an entity

    @classmethod
    def build(cls, sentence: Labelled) -> Self:
        """A phrase is one node for each role that it has, however many verbs give it that role."""
        linked: dict[Role, list[Role]] = {}
        for frame in sentence.usable():
            verb = next(role for role in frame if role.label == "V")
            linked.setdefault(verb, [role for role in frame if role != verb])
        actions, entities = list(linked), [role for roles in linked.values() for role in roles]
        if not linked:
            actions = [role for role in sentence.loose if role.label == "V"]
            entities = [role for role in sentence.loose if role.label != "V"]
        actions = [role for role in actions if role.start < MAX_WORDS][:MAX_ACTIONS]
        entities = [r for r in dict.fromkeys(entities) if r.start < MAX_WORDS][:MAX_ENTITIES]
        links = [
            (a, e)
            for a, action in enumerate(actions)
            for e, entity in enumerate(entities)
            if entity in linked.get(action, ())
        ]

        def clipped(roles: list[Role]) -> list[Role]:
            return [role._replace(end=min(role.end, MAX_WORDS)) for role in roles]

        return cls(sentence.words[:MAX_WORDS], clipped(actions), clipped(entities), links)

    def phrase(self, node: Role) -> str:
        return " ".join(self.words[node.start : node.end])
